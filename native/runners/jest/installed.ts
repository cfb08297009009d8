// Finds the packages of the project's Jest, each from the package that depends on it, as pnpm requires.

import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Packages } from "./api.ts";

const DEPENDENTS: Readonly<Record<string, string>> = {
  "jest-cli": "jest",
  "@jest/core": "jest-cli",
  "jest-config": "@jest/core",
  "jest-snapshot": "@jest/core",
  "jest-runner": "@jest/core",
  "jest-runtime": "jest-runner",
  "jest-docblock": "jest-runner",
  "@jest/transform": "jest-runner",
  "jest-resolve": "jest-runtime",
  "jest-haste-map": "jest-runtime",
};

export function installed<Name extends keyof Packages>(name: Name): Packages[Name] {
  return requireFrom(name)(name);
}

/** `require` as the package's own code has it. */
export function requireFrom(name: string): NodeJS.Require {
  return createRequire(manifestOf(name));
}

export function folderOf(name: string): string {
  return dirname(manifestOf(name));
}

export function version(): string {
  const manifest: { version: string } = requireFrom("jest")("./package.json");
  return manifest.version;
}

function manifestOf(name: string): string {
  const dependent = DEPENDENTS[name];
  const from = dependent === undefined ? createRequire(join(process.cwd(), "index.js")) : requireFrom(dependent);
  try {
    return from.resolve(`${name}/package.json`);
  } catch {
    throw new Error(`${name} is not installed in ${process.cwd()}. Install the project's dependencies.`);
  }
}
