// Runs the project's own `mocha` command in this process, up to where it would look for test files.

import childProcess from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Modules, Options } from "./api.ts";
import type { Command } from "./messages.ts";

export interface Started {
  /** The flags with which Mocha would start Node again. */
  readonly flags: readonly string[] | undefined;
  /** Loads the `--require` files. Where Mocha refuses its options, it says why and the process ends. */
  readonly options: () => Promise<Options>;
}

const folder: string = process.cwd();
const requireHere: NodeJS.Require = createRequire(join(folder, "index.js"));
let home: string | undefined;

export function fromMocha<Path extends keyof Modules>(path: Path): Modules[Path] {
  return requireHere(pathInMocha(path));
}

export function startMocha({ bin, words }: Command): Started {
  const options = new Promise<Options>((resolve) => (fromMocha("lib/cli/run.js").handler = resolve));
  const cli = pathInMocha("lib/cli/cli.js");
  process.argv.splice(1, Infinity, pathInMocha(bin), ...words);
  const again = withoutRestart(cli, () => void requireHere(pathInMocha(bin)));
  return {
    flags: again?.slice(0, again.indexOf(cli)),
    options() {
      if (again) {
        process.argv.splice(1, Infinity, ...again.slice(again.indexOf(cli)));
        fromMocha("lib/cli/cli.js").main(process.argv.slice(2));
      }
      // Mocha 10 only sets the status.
      if (process.exitCode) process.exit();
      return options;
    },
  };
}

export function hasFixtures({ globalSetup = [], globalTeardown = [] }: Options): boolean {
  return globalSetup.length + globalTeardown.length > 0;
}

function pathInMocha(path: string): string {
  try {
    home ??= dirname(requireHere.resolve("mocha/package.json"));
  } catch {
    throw new Error(`Mocha is not installed in ${folder}. Install the project's dependencies.`);
  }
  return join(home, path);
}

/** Where its options have flags for Node, the command starts `cli` in a new process. This gives its words instead. */
function withoutRestart(cli: string, command: () => void): readonly string[] | undefined {
  const { spawn } = childProcess;
  let again: readonly string[] | undefined;
  const intercept = (...given: unknown[]): unknown => {
    const [, words] = given;
    if (!Array.isArray(words) || !words.includes(cli)) return Reflect.apply(spawn, childProcess, given);
    again = words;
    return { on() {} };
  };
  Reflect.set(childProcess, "spawn", intercept);
  try {
    command();
  } finally {
    if (Reflect.get(childProcess, "spawn") === intercept) childProcess.spawn = spawn;
  }
  // Its last act is to pass interruptions on to that process.
  const forward = again && process.listeners("SIGINT").at(-1);
  if (forward) process.off("SIGINT", forward);
  return again;
}
