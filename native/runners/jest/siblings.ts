// Observes the search with which Jest 30 suggests files for a module that it cannot find, as after any optional `require`.

import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Tracer } from "../../trace/api.ts";
import { requireFrom } from "./installed.ts";

/** A test shares `fs` with this module, and may mock it. */
const list = readdirSync;

/** `glob` copies the times of the working folder, which each new file there would change. A test gets a `glob` of its own. */
export function watchSiblings(tracer: Tracer): void {
  const { glob }: { glob: { sync: (pattern: string, options: object) => string[] } } =
    requireFrom("jest-runtime")("glob");
  const { sync } = glob;
  glob.sync = (pattern, options): string[] => {
    if (!/^\/[^*?[{(]*\.\*$/.test(pattern)) return sync(pattern, options);
    try {
      list(dirname(pattern));
    } catch {
      // The tracer has noted that the folder is absent.
    }
    return tracer.unobserved(() => sync(pattern, options));
  };
}
