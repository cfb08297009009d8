// Reads the configuration and the manifest, and plans the stages of each suite's script.

import { Failure } from "../native/failure.ts";
import { defaultRunner, runners } from "../native/runners/index.ts";
import type { Runner } from "../native/runners/runner.ts";
import { type Manifest, planScript, type RunnerStage, type Stage } from "../native/script/index.ts";
import { type Config, parseConfig, type Suite, suitesOf } from "./config.ts";
import { parseManifest } from "./manifest.ts";
import { Recent } from "./recent.ts";
import type { Workspace } from "./workspace.ts";

export interface Plan {
  readonly config: Config;
  readonly manifest: Manifest;
  readonly suites: readonly SuitePlan[];
}

export interface SuitePlan {
  readonly suite: Suite;
  readonly stages: readonly Stage[];
  /** False where the one stage is a runner's default command. */
  readonly fromScript: boolean;
  readonly notices: readonly string[];
}

/** What `npm init` writes. */
const PLACEHOLDER = /no test specified/;
const plans = new Recent<string, Plan>(8);

/** Reads the disk itself, so that the script's words can be expanded while the database is refreshed. */
export function readPlan({ disk }: Workspace, script: string | undefined): Plan {
  const [configText, manifestText] = ["dever.config.json", "package.json"].map((path) =>
    disk.read(path)?.bytes.toString(),
  );
  return plans.obtain(JSON.stringify([configText, manifestText, script]), () => {
    const config = parseConfig(configText);
    const manifest = parseManifest(manifestText ?? "{}", "package.json");
    return { config, manifest, suites: suitesOf(config, script).map((suite) => planSuite(manifest, suite)) };
  });
}

export function runnerFor(words: readonly string[]): Runner | undefined {
  return runners.find((runner) => runner.recognizes(words));
}

function planSuite(manifest: Manifest, suite: Suite): SuitePlan {
  const named = runners.find(({ name }) => name === suite.runner);
  const text = manifest.scripts[suite.script];
  const isAbsent = suite.script === "test" && (text === undefined || PLACEHOLDER.test(text));
  const byDefault = (...notices: string[]): SuitePlan => {
    const stages = [defaultStage(named ?? defaultRunner, suite.script)];
    return { suite, stages, fromScript: false, notices };
  };
  if (isAbsent) return byDefault();
  try {
    const isRunner = (words: readonly string[]): boolean =>
      named ? named.recognizes(words) : runnerFor(words) !== undefined;
    return { suite, stages: planScript(manifest, suite.script, isRunner), fromScript: true, notices: [] };
  } catch (error) {
    if (!named || !(error instanceof Failure) || error.id === "no-script") throw error;
    return byDefault(`No part of the "${suite.script}" script runs: the configuration names the runner in its place.`);
  }
}

function defaultStage(runner: Runner, script: string): RunnerStage {
  const stages = planScript({ scripts: { [script]: runner.defaultWords.join(" ") } }, script, () => true);
  const stage = stages.find((each) => each.kind === "runner");
  if (!stage) throw new Error(`The default command of ${runner.name} holds no runner`);
  return stage;
}
