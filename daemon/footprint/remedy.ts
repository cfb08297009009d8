// Writes into an untracked cause the configuration that would settle it, and reads that back for `doctor`.

import { literalGlob } from "../../compiler-db/queries/globs.ts";

export interface Remedy {
  readonly key: "programs" | "servers" | "addons";
  readonly name: string;
}

const CONDITIONS: Readonly<Record<Remedy["key"], string>> = {
  programs: 'With all that it reads in "files" and "env"',
  servers: 'If its data is reset from "files" for each run',
  addons: "If it reads no files",
};
const WRITTEN =
  /^(.*)\. [^.,]+, add to dever\.config\.json: .*"(programs|servers|addons)": \[("(?:[^"\\]|\\.)*")\](?:, "files": \[\] \}\])?$/s;

export function withRemedy(cause: string, remedy: Remedy, test: string): string {
  const entry = `"${remedy.key}": [${JSON.stringify(remedy.name)}]`;
  const tests = JSON.stringify(literalGlob(test));
  const keys = remedy.key === "addons" ? entry : `"inputs": [{ "tests": ${tests}, ${entry}, "files": [] }]`;
  return `${cause}. ${conditionOf(remedy)}, add to dever.config.json: ${keys}`;
}

export function splitRemedy(text: string): { readonly cause: string; readonly remedy?: Remedy } {
  const [, cause, key, name] = WRITTEN.exec(text) ?? [];
  if (cause === undefined || name === undefined || (key !== "programs" && key !== "servers" && key !== "addons"))
    return { cause: text };
  return { cause, remedy: { key, name: String(JSON.parse(name)) } };
}

export function configurationOf({ key, name }: Remedy, tests: readonly string[]): object {
  if (key === "addons") return { addons: [name] };
  const globs = tests.map(literalGlob);
  return { inputs: [{ tests: globs.length === 1 ? globs[0] : globs, [key]: [name], files: [] }] };
}

/** What must be true for the configuration to be safe. */
export function conditionOf({ key }: Remedy): string {
  return CONDITIONS[key];
}
