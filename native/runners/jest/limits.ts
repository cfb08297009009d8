// Reads from Jest's configuration whether its files can be judged apart.

import type { Argv, GlobalConfig, ProjectConfig } from "./api.ts";
import { folderOf } from "./installed.ts";

/** Each runs no test, or chooses the files by something other than the configuration. */
const OTHER_MODES: readonly string[] = [
  "showConfig clearCache init listTests collectTests",
  "onlyChanged onlyFailures changedSince lastCommit findRelatedTests shard filter",
].flatMap((line) => line.split(" "));
const OTHER_CRAWLS: readonly string[] = [
  "hasteImplModulePath",
  "hasteMapModulePath",
  "enableSymlinks",
  "retainAllFiles",
];

export function whyWhole(argv: Argv, global: GlobalConfig, configs: readonly ProjectConfig[]): string | undefined {
  const mode = OTHER_MODES.find((name) => argv[name] || Reflect.get(global, name));
  if (mode !== undefined) return `it sets Jest's ${mode}`;
  if (process.versions.pnp) return "Dever cannot follow Plug'n'Play";
  if (!global.testSequencer.includes("/@jest/test-sequencer/")) return "it has a testSequencer of its own";
  for (const { runner, testRunner, runtime, haste } of configs) {
    if (!runner.startsWith(`${folderOf("jest-runner")}/`)) return "it has a runner of its own";
    if (!testRunner.includes("/jest-circus/") || process.env.JEST_JASMINE === "1") return "it does not use jest-circus";
    if (runtime) return "it has a runtime of its own";
    const option = OTHER_CRAWLS.find((name) => haste[name]);
    if (option !== undefined) return `it sets Jest's haste.${option}`;
  }
  return undefined;
}
