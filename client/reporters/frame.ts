// The lines of source around a place.

import { codeFrameColumns } from "@babel/code-frame";
import type { Span } from "../../daemon/protocol/diagnostics.ts";
import type { Place } from "../../daemon/protocol/reports.ts";
import type { Style } from "./style.ts";
import { multiline } from "./text.ts";

/** A frame around a longer line, as in minified code, fills the screen and shows nothing. */
const frameLineLimit: number = 500;

/** None where the source cannot be shown. A span of several lines is marked on its first. */
export function frameLines({ path, line, column, endLine, endColumn }: Place & Partial<Span>, style: Style): string[] {
  const source =
    style
      .readSource(path)
      ?.replace(/^\uFEFF/, "")
      .split(/\r\n|[\n\r\u2028\u2029]/) ?? [];
  const [linesAbove, linesBelow] = [2, 2];
  const isShown = (index: number): boolean => index >= line - 1 - linesAbove && index < line + linesBelow;
  const shown = source.slice(0, line + linesBelow).map((text, index) => (isShown(index) ? multiline(text) : ""));
  if (line < 1 || line > source.length || shown.some((text) => text.length > frameLineLimit)) return [];
  const last = endLine === line ? endColumn : (shown[line - 1]?.length ?? 0) + 1;
  const place = { start: { line, column }, ...(endLine !== undefined && { end: { line, column: last } }) };
  return [codeFrameColumns(shown.join("\n"), place, { linesAbove, linesBelow, forceColor: style.hasColour })];
}
