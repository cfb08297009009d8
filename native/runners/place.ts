// Finds where in the project an error arose, from the text that Node prints for it.

import { fileURLToPath } from "node:url";
import { isInstalled } from "../../compiler-db/queries/disk.ts";
import { toRootPath } from "../paths.ts";
import type { Problem } from "./runner.ts";

/** A stack frame, the line above a syntax error's excerpt, or a transformer's `file:line:column: message`. */
const POSITION = /^(?:\s+at (?:.*? \(|async )?)?((?:file:\/\/)?\/.+?):(\d+)(?::(\d+))?(?:\)? ?\{?$|: )/gm;

export function placeIn(root: string, text: string): Problem["place"] {
  for (const [, file = "", line, column] of text.matchAll(POSITION)) {
    const path = projectPath(root, file);
    if (path !== undefined) return { path, line: Number(line), ...(column ? { column: Number(column) } : {}) };
  }
  return undefined;
}

/** None for a file that is installed, or outside the root. */
export function projectPath(root: string, file: string): string | undefined {
  try {
    const path = toRootPath(root, file.startsWith("file:") ? fileURLToPath(file) : file);
    return isInstalled(path) || /^(\.\.)?\//.test(path) ? undefined : path;
  } catch {
    // A test may print anything that looks like a URL.
    return undefined;
  }
}
