// A page of text that scrolls, above a footer that is drawn again in place.

import type { Screen } from "../../reporters/progress.ts";
import { cut } from "./fit.ts";

/** Lines for a width. They may be wider, and the terminal then wraps them. */
export type Block = (columns: number) => readonly string[];

export interface Footer {
  readonly lines: readonly string[];
  /** Where the cursor stands in the last line, counted from 0. Otherwise it rests below. */
  readonly cursor?: number;
}

const csi: string = "\u001b[";
const clearScreen: string = `${csi}H${csi}J`;
/** How many blocks are kept to draw again after a resize. */
const blockLimit: number = 2000;

/** It uses the main screen and leaves the cursor visible: the scrollback works, and `kill -9` leaves neither wrong. */
export class Terminal {
  readonly #output: Screen;
  readonly #footer: (columns: number, rows: number) => Footer;
  #blocks: Block[] = [];
  #unwritten: Block[] = [];
  /** What must be written to get to where the unwritten blocks go. */
  #approach: string = "";
  #endsBlank: boolean = true;
  #due: NodeJS.Immediate | undefined;

  constructor(output: Screen, footer: (columns: number, rows: number) => Footer) {
    this.#output = output;
    this.#footer = footer;
  }

  /** Moves what another program has left on the screen into the scrollback, and draws the page. */
  claim(): void {
    this.redraw();
    this.#approach = "\n".repeat(terminalRows()) + clearScreen;
    this.flush();
  }

  /** After a resize, terminals differ in how they wrap what they hold, so the footer can no longer be found. */
  redraw(): void {
    this.#unwritten = [...this.#blocks];
    this.#approach = clearScreen;
    this.#endsBlank = true;
    this.refresh();
  }

  newPage(): void {
    this.#blocks = [];
    this.redraw();
  }

  append(block: Block): void {
    if (this.#blocks.push(block) > blockLimit) this.#blocks.shift();
    this.#unwritten.push(block);
    this.refresh();
  }

  refresh(): void {
    this.#due ??= setImmediate(() => this.flush());
  }

  /** One write, so that nothing flickers. */
  flush(): void {
    clearImmediate(this.#due);
    this.#due = undefined;
    const columns = this.#output.columns ?? 80;
    const page = this.#unwritten.splice(0).flatMap((block) => this.#spaced(block(columns)));
    // A footer that wraps or scrolls could not be erased. The last column stays free, since terminals differ there.
    const height = Math.max(1, terminalRows() - 1);
    const { lines, cursor } = this.#footer(columns - 1, height);
    const footer = (this.#endsBlank && lines[0] === "" ? lines.slice(1) : lines)
      .slice(-height)
      .map((line) => cut(line, columns - 1));
    const rest = cursor === undefined ? "\n" : `${csi}${Math.min(cursor + 1, columns)}G`;
    this.#output.write(`${this.#approach}${[...page, ...footer].join("\n")}${rest}`);
    const above = footer.length - (cursor === undefined ? 0 : 1);
    this.#approach = `\r${above > 0 ? `${csi}${above}A` : ""}${csi}J`;
  }

  /** A block may begin and end with an empty line, and two in a row become one. */
  #spaced(lines: readonly string[]): readonly string[] {
    const kept = this.#endsBlank && lines[0] === "" ? lines.slice(1) : lines;
    if (kept.length > 0) this.#endsBlank = kept.at(-1) === "";
    return kept;
  }
}

export function terminalRows(): number {
  return process.stdout.rows || 24;
}
