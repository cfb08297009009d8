// The line in which a filter is typed.

import { createInterface, type Interface, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import stringWidth from "fast-string-width";
import { patternFault } from "../../name-pattern.ts";
import { counted, inline } from "../../reporters/text.ts";
import { firstFitting, wrap } from "./fit.ts";
import type { Palette } from "./palette.ts";
import type { Footer } from "./terminal.ts";

export type Filter = "fileFilter" | "namePattern";

export type Outcome =
  | { readonly kind: "open" | "cancelled" }
  /** An empty line gives no value. */
  | { readonly kind: "entered"; readonly value: string | undefined };

const shownLimit: number = 5;

export class Prompt {
  readonly filter: Filter;
  readonly #paths: ReadonlySet<string>;
  /** It does the editing and writes nowhere, since results go on arriving above the line. */
  readonly #editor: Interface = createInterface({ input: new PassThrough(), terminal: true, historySize: 0 });
  #fault: string | undefined;

  constructor(filter: Filter, paths: ReadonlySet<string>) {
    this.filter = filter;
    this.#paths = paths;
  }

  press(text: string | undefined, key: Key): Outcome {
    const { line } = this.#editor;
    if (key.name === "escape" || (key.ctrl && key.name === "d" && line === "")) return { kind: "cancelled" };
    this.#fault = undefined;
    if (key.name !== "return" && key.name !== "enter") {
      if (key.name !== "tab") this.#editor.write(text, key);
      return { kind: "open" };
    }
    const value = line.trim() || undefined;
    if (this.filter === "namePattern" && value !== undefined) this.#fault = patternFault(value);
    return this.#fault === undefined ? { kind: "entered", value } : { kind: "open" };
  }

  footer(columns: number, { bold, cyan, dim, red }: Palette): Footer {
    const { line, cursor } = this.#editor;
    const question = this.filter === "fileFilter" ? "File" : "Name";
    const head = `${cyan("?")} ${bold(`${question} filter`)} ${dim("›")} `;
    // A long line scrolls, so that the cursor stays in sight.
    const before = Array.from(line.slice(0, cursor), inline);
    const room = Math.max(1, columns - stringWidth(head) - 1);
    before.splice(0, before.length - room);
    while (stringWidth(before.join("")) > room) before.shift();
    const typed = head + before.join("");

    const what = this.filter === "fileFilter" ? "Part of a path" : "A regular expression";
    const hints = [`${what}. Enter applies, an empty line clears, Esc cancels.`, `${what}; empty clears.`];
    const above =
      this.#fault === undefined
        ? [...this.#matches().map(dim), dim(firstFitting(hints, columns))]
        : wrap(inline(this.#fault), columns).map(red);
    return { lines: [...above, typed + inline(line.slice(cursor))], cursor: stringWidth(typed) };
  }

  #matches(): string[] {
    const text = this.#editor.line.trim().toLowerCase();
    if (this.filter !== "fileFilter" || text === "") return [];
    const found = [...this.#paths].filter((path) => path.toLowerCase().includes(text)).toSorted();
    const rest = found.length - shownLimit;
    const lines = [...found.slice(0, shownLimit).map(inline), ...(rest > 0 ? [`and ${counted(rest, "other")}`] : [])];
    return (found.length > 0 ? lines : ["no known test file matches"]).map((line) => `  ${line}`);
  }
}
