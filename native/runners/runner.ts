// What the daemon needs of a test runner. Each runner has one adapter behind this.

import type { Context } from "../../compiler-db/engine/index.ts";
import type { SuiteListing } from "../../compiler-db/queries/discovery.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type { NodeBinary } from "../process/node.ts";
import type { Reaper } from "../process/reaper.ts";
import type { RunnerTracing, TraceSettings } from "../trace/records.ts";

export interface Runner {
  /** As in the configuration's `runner`. */
  readonly name: string;
  /** The command that stands in where no script gives one. */
  readonly defaultWords: readonly string[];
  /** Whether a script's command, its wrappers removed, starts this runner. */
  recognizes(words: readonly string[]): boolean;
  /** Throws a `Failure` for a command whose meaning cannot be kept. */
  open(invocation: Invocation): Promise<RunnerSuite>;
}

export interface Invocation {
  readonly root: string;
  /** As the shell expanded them. */
  readonly words: readonly string[];
  /** False where the words are `defaultWords`, so that no plain run exists to agree with. */
  readonly fromScript: boolean;
  /** What came after `--`. */
  readonly runnerArguments: readonly string[];
  readonly nodeOptions: readonly string[];
  readonly folder: string;
  readonly environment: Readonly<Record<string, string>>;
  readonly callerNode: NodeBinary;
}

export interface RunnerSuite {
  readonly node: NodeBinary;
  /** Every setting of the runner that can change a result, by a name that people can read. */
  readonly conditions: Readonly<Record<string, string>>;
  /** What each test process gets, before the runner's own additions. */
  readonly environment: Readonly<Record<string, string>>;
  /** The runner's own limit for a file. */
  readonly timeoutMs: number | undefined;
  /** It leaves cases out, so its passes are no verdicts. */
  readonly filtered: boolean;
  readonly host: HostLaunch;
  /** What the runner would do and Dever does not. */
  readonly notices: readonly string[];
  /** Where one of these is absent, the host is asked. `included` takes the place of the runner's own search. */
  readonly list?: (context: Context, included?: readonly RootPath[]) => Promise<SuiteListing>;
  readonly run?: (test: RootPath, options: RunOptions) => Promise<Outcome>;
  /** Gives the suite that takes this one's place once a listing has brought `settings`. That one is listed in turn. */
  readonly refine?: (settings: string, listing: SuiteListing) => RunnerSuite;
}

/** A traced process that loads the suite's configuration and loaders, and answers as `protocol.ts` says. */
export interface HostLaunch {
  /** Node's flags, the script, and the script's arguments. */
  readonly arguments: readonly string[];
  readonly tracing?: RunnerTracing;
  /** The `loader` to transform a file with when no test has run it yet. */
  readonly loader: string;
}

export interface RunOptions {
  readonly trace: Omit<TraceSettings, "nodeOptions"> | undefined;
  readonly namePattern: string | undefined;
  /** Counted from 1. No two files that run at once share one. */
  readonly slot: number;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly reaper: Reaper;
}

export interface Case {
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped" | "todo";
}

export interface Problem {
  readonly case?: string;
  readonly message: string;
  readonly stack?: string;
  readonly place?: { readonly path: RootPath; readonly line: number; readonly column?: number };
}

export interface Outcome {
  /** `timeout` covers a single case too. */
  readonly status: "passed" | "failed" | "timeout" | "killed";
  /** Some case passed only on a retry. */
  readonly retried?: boolean;
  /** The file itself left cases out, with `.only`, so its result is no verdict. */
  readonly filtered?: boolean;
  /** The run has shown that the suite's files cannot be judged one by one, for this reason. */
  readonly whole?: string;
  readonly cases: readonly Case[];
  readonly problems: readonly Problem[];
  readonly stdout: string;
  readonly stderr: string;
  readonly durationMs: number;
}
