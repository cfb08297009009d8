// Finds where in the project an error arose, from the text that Node prints for it.

import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isInstalled } from "../../compiler-db/queries/paths.ts";
import { toAbsolute, toRootPath } from "../paths.ts";
import { entryPath } from "../process/entry.ts";
import type { Problem } from "./runner.ts";

/** A frame of a stack or of a crash report, the line above a syntax error's excerpt, or a transformer's `file:line:column: message`. */
const POSITION =
  /^(?:(?:\s+at|\d+:|Warning: .* await at) (?:.*? \(|async )?)?((?:file:\/\/)?\/.+?):(\d+)(?::(\d+))?(?:\)? ?\{?$|: )/gm;
const OWN_FOLDER: readonly string[] = [entryPath("/"), pathToFileURL(entryPath("/")).href];

export function placeIn(root: string, text: string): Problem["place"] {
  for (const [, file = "", line, column] of text.matchAll(POSITION)) {
    const path = projectPath(root, file);
    if (path !== undefined) return { path, line: Number(line), ...(column ? { column: Number(column) } : {}) };
  }
  // Under hooks, Node's own frames can fill the whole stack of a failed `require`.
  const [, specifier, importer] = /Cannot find module '(.+)'\nRequire stack:\n- (.+)/.exec(text) ?? [];
  const path = importer && projectPath(root, importer);
  return specifier && path ? placeOfLiteral(root, path, specifier) : undefined;
}

/** Where a file first has the text between quotes. */
export function placeOfLiteral(root: string, path: string, text: string): Problem["place"] {
  try {
    const lines = readFileSync(toAbsolute(root, path), "utf8").split(/\r\n?|\n/);
    for (const [index, line] of lines.entries()) {
      const at = Math.max(...['"', "'", "`"].map((quote) => line.indexOf(quote + text + quote)));
      if (at >= 0 && !/^\s*(\/\/|\/?\*)/.test(line)) return { path, line: index + 1, column: at + 1 };
    }
  } catch {
    // The test may have removed it.
  }
  return undefined;
}

/** Leaves out the stack frames of the tracer and the TypeScript loader. */
export function withoutOwnFrames(text: string): string {
  const isOwn = (frame: string): boolean => OWN_FOLDER.some((folder) => frame.includes(folder));
  // The last frame of an error with properties ends in the brace that opens them.
  return text.replace(/\n +at .*/g, (frame) => (isOwn(frame) ? (frame.endsWith(" {") ? " {" : "") : frame));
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
