// Fits text, coloured or not, to a terminal's width.

import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";

export function cut(line: string, columns: number): string {
  if (stringWidth(line) <= columns) return line;
  const [kept = ""] = wrapAnsi(line, Math.max(1, columns - 1), { hard: true, wordWrap: false, trim: false }).split(
    "\n",
  );
  // The wrapper closes only the innermost colour.
  return `${kept}${kept.includes("\u001b") ? "\u001b[0m" : ""}…`;
}

/** Breaks between words, and indents every row. */
export function wrap(text: string, columns: number, indent: string = ""): string[] {
  const rows = wrapAnsi(text, Math.max(1, columns - indent.length), { hard: true }).split("\n");
  return rows.map((row) => indent + row);
}

/** Joins the items into as few rows as hold them. */
export function flow(items: readonly string[], gap: string, columns: number): string[] {
  const rows: string[] = [];
  for (const item of items) {
    const joined = rows.length > 0 ? `${rows.at(-1)}${gap}${item}` : undefined;
    if (joined !== undefined && stringWidth(joined) <= columns) rows[rows.length - 1] = joined;
    else rows.push(item);
  }
  return rows;
}

/** The first that fits, or else the last. */
export function firstFitting(choices: readonly string[], columns: number): string {
  return choices.find((choice) => stringWidth(choice) <= columns) ?? choices.at(-1) ?? "";
}
