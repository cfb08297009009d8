// The edit that a speed benchmark repeats: one more line in a file.

import { fs, path } from "zx";
import { Refusal } from "./options.ts";

/** A line to add after a line of a file. `{n}` in it becomes a number, so that no sample finds an earlier one's verdicts. */
export interface LineEdit {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

/** The path from the project's folder. A link could lead the edit out of the copy. */
export function ownFile(folder: string, given: string): string {
  const file = path.resolve(folder, given);
  const isFile = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  const inside = isFile ? path.relative(folder, fs.realpathSync(file)) : undefined;
  if (inside === undefined || inside.startsWith("../")) throw new Refusal(`${given} is not a file in ${folder}.`);
  return inside;
}

export function lineEditOf(folder: string, place: string, text: string = "Math.abs({n});"): LineEdit {
  const [, file, line] = /^(.+):([1-9]\d*)$/.exec(place) ?? [];
  if (file === undefined) throw new Refusal(`--edit must be FILE:LINE, not "${place}".`);
  const own = ownFile(folder, file);
  const lines = fs.readFileSync(path.join(folder, own), "utf8").split("\n").length;
  if (Number(line) > lines) throw new Refusal(`${file} has no line ${line}.`);
  return { path: own, line: Number(line), text };
}

export function withLine(original: string, { line, text }: LineEdit, sample: number): string {
  return original
    .split("\n")
    .toSpliced(line, 0, text.replaceAll("{n}", String(sample)))
    .join("\n");
}
