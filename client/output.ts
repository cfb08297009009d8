// Writes to standard output and error in full before it returns, so that the client can exit at any time.

import { fstatSync, writeSync } from "node:fs";

export class Output {
  readonly #descriptor: 1 | 2;
  /** Node's stream, on a terminal only: creating one costs milliseconds. */
  readonly #terminal: NodeJS.WriteStream | undefined;
  #isClosed: boolean = false;

  constructor(descriptor: 1 | 2) {
    this.#descriptor = descriptor;
    this.#terminal = terminalAt(descriptor);
  }

  /** Absent unless this is a terminal that can redraw a line. */
  get columns(): number | undefined {
    return this.#terminal && process.env.TERM !== "dumb" ? this.#terminal.columns || 80 : undefined;
  }

  /** Its reader has gone. */
  get isClosed(): boolean {
    return this.#isClosed;
  }

  get hasColour(): boolean {
    return this.columns !== undefined && !process.env.NO_COLOR;
  }

  write(data: string | Uint8Array): void {
    // A Windows console reads raw bytes in its own code page.
    if (this.#terminal && process.platform === "win32") return void this.#terminal.write(data);
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    for (let written = 0; written < bytes.length && !this.#isClosed;) {
      try {
        written += writeSync(this.#descriptor, bytes, written);
      } catch (error) {
        const code = error instanceof Error && "code" in error ? error.code : undefined;
        // A pipe that another process made non-blocking is full for now.
        if (code === "EAGAIN") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        else if (code === "ENOSPC" && this.#descriptor === 1) throw error;
        else this.#isClosed = true;
      }
    }
  }
}

function terminalAt(descriptor: 1 | 2): NodeJS.WriteStream | undefined {
  if (!fstatSync(descriptor).isCharacterDevice()) return undefined;
  const stream = descriptor === 1 ? process.stdout : process.stderr;
  return stream.isTTY ? stream : undefined;
}
