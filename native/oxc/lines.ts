// Turns offsets in a text into lines and columns, both counted from 1.

import type { Span } from "../../compiler-db/queries/diagnostic.ts";

export class Lines {
  readonly #starts: number[] = [0];

  constructor(text: string) {
    const lineBreak = /\r\n?|\n/g;
    while (lineBreak.test(text)) this.#starts.push(lineBreak.lastIndex);
  }

  lineAt(offset: number): number {
    let low = 1;
    let high = this.#starts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Where an error is. With several labels, such as a name's two declarations, the last is the one at fault. */
  spanOf(labels: readonly { readonly start: number; readonly end: number }[]): Omit<Span, "path"> {
    const { start = 0, end = 0 } = labels.toSorted((a, b) => a.start - b.start).at(-1) ?? {};
    const [line, endLine] = [this.lineAt(start), this.lineAt(end)];
    const columnOf = (offset: number, on: number): number => offset - (this.#starts[on - 1] ?? 0) + 1;
    return { line, column: columnOf(start, line), endLine, endColumn: columnOf(end, endLine) };
  }
}
