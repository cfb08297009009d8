// The stages of a script, as plain data.

import type { FanOut } from "./fan-out.ts";
import type { Setting } from "./setting.ts";
import type { ShellWord } from "./word.ts";

export type Stage = StepStage | RunnerStage | FanOutStage | SkippedStage;

/** Gets the words after any wrappers, with quotes removed and nothing expanded. */
export type IsRunner = (words: readonly string[]) => boolean;

interface RunnableStage {
  /** The script whose variables it gets. */
  readonly script: string;
  readonly label: string;
  /** It runs even if the stage before it failed, as after `;`. */
  readonly always: boolean;
  /** Its failure fails the run. */
  readonly fatal: boolean;
  /** The shell's exact rule: it runs if the stages at these indices all ran and passed. */
  readonly needs: readonly number[];
}

export interface StepStage extends RunnableStage {
  readonly kind: "step";
  /** Text for `sh -c` in the package's folder. It repeats any earlier `cd` or `export`. */
  readonly command: string;
}

export interface RunnerStage extends RunnableStage {
  readonly kind: "runner";
  /** What holds when the words are expanded. */
  readonly settings: readonly Setting[];
  readonly words: readonly ShellWord[];
  /** Set in front of the runner, so its words do not see them. */
  readonly variables: readonly Setting[];
  /** A tool for coverage, such as c8, has been taken off it or off the script that calls it. */
  readonly isMeasured?: true;
}

export interface FanOutStage extends RunnableStage {
  readonly kind: "fan-out";
  readonly fanOut: FanOut;
  /** The variables that each package's script inherits. */
  readonly settings: readonly Setting[];
}

export interface SkippedStage {
  readonly kind: "skipped";
  readonly label: string;
  readonly why: string;
}
