// The labelled blocks of failed test files: each problem with its code frame, then the captured output.

import { codeFrameColumns } from "@babel/code-frame";
import type { FileResult, Place, Problem } from "../../daemon/protocol/reports.ts";
import type { Style } from "./style.ts";
import { inline, multiline, titleOf } from "./text.ts";

/** A frame around a longer line, as in minified code, fills the screen and shows nothing. */
const frameLineLimit: number = 500;

export function failureLines(files: readonly FileResult[], style: Style): string[] {
  return files.flatMap((file) => {
    const block = (label: string, body: readonly string[]): string[] => [
      "",
      style.red(`---- ${titleOf(file)}${label} ----`),
      ...body,
    ];
    const captured = (["stdout", "stderr"] as const).flatMap((stream) => {
      const text = multiline(file[stream] ?? "").trimEnd();
      return text ? block(` ${stream}`, [text]) : [];
    });
    const problems = (file.problems ?? []).flatMap((problem) =>
      block(problem.case === undefined ? "" : ` > ${inline(problem.case)}`, problemLines(problem, style)),
    );
    return [...problems, ...captured];
  });
}

function problemLines({ message, stack, place }: Problem, style: Style): string[] {
  // A stack repeats the message before its frames, and the frames inside Node say nothing about the test.
  const frames = multiline((stack ?? "").replace(message, ""))
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !/(\(|at (async )?)node:/.test(line));
  return [
    multiline(message).trimEnd(),
    ...(place ? ["", ...placeLines(place, style)] : []),
    ...(frames.length > 0 ? ["", ...frames.map((frame) => style.dim(frame))] : []),
  ];
}

function placeLines({ path, line, column }: Place, style: Style): string[] {
  const heading = `${inline(path)}:${line}${column === undefined ? "" : `:${column}`}`;
  const source =
    style
      .readSource(path)
      ?.replace(/^\uFEFF/, "")
      .split(/\r\n|[\n\r\u2028\u2029]/) ?? [];
  const [linesAbove, linesBelow] = [2, 2];
  const isShown = (index: number): boolean => index >= line - 1 - linesAbove && index < line + linesBelow;
  const shown = source.slice(0, line + linesBelow).map((text, index) => (isShown(index) ? multiline(text) : ""));
  if (line < 1 || line > source.length || shown.some((text) => text.length > frameLineLimit)) return [heading];
  return [
    heading,
    codeFrameColumns(
      shown.join("\n"),
      { start: { line, column } },
      { linesAbove, linesBelow, forceColor: style.hasColour },
    ),
  ];
}
