// Gives the text that stands for a module under Vitest. A worker and the host must agree on it.

import { splitMap } from "../inline-map.ts";

/** Vitest reads these from a test file's source, before any transform drops the comment. */
const PRAGMA = /@(?:(?:vitest|jest)-environment|module-tag)\b\s*.*/g;
const STRICT = "'use strict';";

/** The topic of all that the host serves for custom test environments. */
export const ENVIRONMENT_TOPIC = "custom environments";

/** The code keeps its offsets behind a head of blanks, so that it reads as a module of its own. */
export function describedText(code: string, headLength: number, source: string): string {
  const pragmas = source.match(PRAGMA);
  return `${STRICT.padEnd(headLength)}${splitMap(code)[0]}${pragmas ? `\n;${JSON.stringify(pragmas)}` : ""}`;
}

/** The topic of a module's id: its file, or for a virtual module its name. */
export function fileOf(id: string): string {
  return id.replace(/[?#].*/s, "");
}
