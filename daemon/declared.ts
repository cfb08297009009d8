// What the configuration says about one test file.

import { type Digest, digestOf } from "../compiler-db/engine/index.ts";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import { globMatcher } from "../compiler-db/queries/globs.ts";
import type { Config } from "./config.ts";

export interface Inputs {
  /** A list of globs for each entry, so that a `!` in one takes nothing from another. */
  readonly files: readonly (readonly string[])[];
  readonly programs: readonly string[];
  readonly servers: readonly string[];
  readonly env: readonly string[];
  readonly addons: readonly string[];
  readonly locks: readonly string[];
}

export interface Declared extends Inputs {
  readonly alwaysRun: boolean;
  /** Covers all that shapes the test's footprint. A verdict made under another digest does not hold. */
  readonly digest: Digest;
}

const known = new WeakMap<Config, Map<RootPath, Declared>>();
const matchers = new WeakMap<readonly string[], (path: string) => boolean>();

export function declaredFor(config: Config, test: RootPath): Declared {
  const byTest = known.get(config) ?? new Map<RootPath, Declared>();
  const declared = byTest.get(test) ?? describe(config, test);
  known.set(config, byTest.set(test, declared));
  return declared;
}

/** For files that share a process, where what one declares serves all. */
export function declaredForAll(config: Config, tests: readonly RootPath[]): Inputs {
  const each = tests.map((test) => declaredFor(config, test));
  const all = (key: "programs" | "servers" | "env" | "locks"): string[] => [
    ...new Set(each.flatMap((declared) => declared[key])),
  ];
  const files = [
    ...new Map(each.flatMap((declared) => declared.files).map((globs) => [globs.join("\0"), globs])).values(),
  ];
  const [programs, servers] = [all("programs"), all("servers")];
  return { files, programs, servers, env: all("env"), locks: all("locks"), addons: config.addons };
}

export function matchesAny(globs: readonly string[], path: RootPath): boolean {
  const matches = matchers.get(globs) ?? globMatcher(globs);
  matchers.set(globs, matches);
  return matches(path);
}

/** A glob that names a folder stands for the files in it. */
export function withFolders(globs: readonly string[]): string[] {
  return globs.flatMap((glob) => (glob.endsWith("*") ? [glob] : [glob, `${glob.replace(/\/+$/, "")}/**`]));
}

function describe(config: Config, test: RootPath): Declared {
  const entries = config.inputs.filter(({ tests }) => matchesAny(tests, test));
  const all = (key: "programs" | "servers" | "env"): string[] => entries.flatMap((entry) => entry[key]);
  const inputs = {
    files: entries.filter(({ files }) => files.length > 0).map(({ files }) => withFolders(files)),
    programs: all("programs"),
    servers: all("servers"),
    env: all("env"),
    addons: config.addons,
  };
  // The order of the globs matters, and the canonical encoding sorts keys.
  const precision = typeof config.precision === "string" ? config.precision : Object.entries(config.precision);
  return {
    ...inputs,
    alwaysRun: matchesAny(config.alwaysRun, test),
    locks: Object.keys(config.locks).filter((lock) => matchesAny(config.locks[lock] ?? [], test)),
    digest: digestOf([inputs, precision, config.env.ignore]),
  };
}
