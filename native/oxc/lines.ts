// Turns offsets in a text into lines and columns, both counted from 1.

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
  placeOf(labels: readonly { readonly start: number }[]): { readonly line: number; readonly column: number } {
    const offset = Math.max(0, ...labels.map((label) => label.start));
    const line = this.lineAt(offset);
    return { line, column: offset - (this.#starts[line - 1] ?? 0) + 1 };
  }
}
