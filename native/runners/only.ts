// Notices a file that has narrowed itself to some of its cases. Neither Jest nor Vitest reports that.

import type { Case } from "./runner.ts";

const FOCUS = /^[^/*\n]*?\b(?:(?:it|test|describe|suite)(?:\.\w+)*\.only|fit|fdescribe)\s*[.(`]/m;

export function isFocused(source: string, cases: readonly Case[]): boolean {
  return cases.some(({ status }) => status === "skipped") && FOCUS.test(source);
}
