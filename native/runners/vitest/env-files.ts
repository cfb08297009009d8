// Observes the variables that Vite's `loadEnv` takes from its copy of the environment, where no read can be seen.

import { readFileSync, statSync } from "node:fs";
import type { Tracer } from "../../trace/api.ts";

export const ENV_FILE: RegExp = /\/\.env(\.[^/]+)?$/;
/** A name that is expanded, or one that is defined, since the caller's value wins over the file's. */
const NAME = /\$\{?(\w+)|([\w.-]+)\s*[=:]/g;
const CALLED_BY_VITE = /\bloadEnv\b.*\n.*\/node_modules\/vite(st)?\//;

/** Call it while the file is being looked at. */
export function observeEnvFile(tracer: Tracer, path: string): void {
  const stack = deepStack();
  // Any other caller gets a copy, which may hold every variable.
  if (/\bloadEnv\b.*\/node_modules\/[\w-]*vite\//.test(stack) && !CALLED_BY_VITE.test(stack)) Object.keys(process.env);
  for (const [, expanded, defined] of tracer.unobserved(() => textOf(path)).matchAll(NAME))
    Reflect.get(process.env, expanded ?? defined ?? "");
}

function deepStack(): string {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 30;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack;
}

function textOf(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
