// Keeps each open page up to date. A page that reads slowly skips states, and holds one message at most.

import type { WebSocket } from "ws";
import type { PageMessage, PageState, Usage } from "../protocol/page.ts";

interface Reader {
  readonly socket: WebSocket;
  readonly due: Set<PageMessage["kind"]>;
  isSending: boolean;
}

/** Events come in bursts, and no eye follows more states than this allows. */
const PACE_MS = 50;

export class Feed {
  readonly #takeState: () => PageState;
  readonly #readers = new Set<Reader>();
  #usage: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(takeState: () => PageState) {
    this.#takeState = takeState;
  }

  get hasReaders(): boolean {
    return this.#readers.size > 0;
  }

  add(socket: WebSocket): void {
    const reader: Reader = { socket, due: new Set(["state", "usage"]), isSending: false };
    this.#readers.add(reader);
    socket.on("close", () => this.#readers.delete(reader));
    this.#send(reader);
  }

  noteChange(): void {
    if (!this.hasReaders) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#announce("state");
    }, PACE_MS);
  }

  setUsage(usage: Usage): void {
    const text = textOf({ kind: "usage", usage });
    if (text === this.#usage) return;
    this.#usage = text;
    this.#announce("usage");
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#readers.clear();
  }

  #announce(kind: PageMessage["kind"]): void {
    for (const reader of this.#readers) {
      reader.due.add(kind);
      this.#send(reader);
    }
  }

  #send(reader: Reader): void {
    const [kind] = reader.due;
    if (kind === undefined || reader.isSending) return;
    reader.due.delete(kind);
    const text = kind === "usage" ? this.#usage : textOf({ kind, state: this.#takeState() });
    if (text === undefined) return this.#send(reader);
    reader.isSending = true;
    reader.socket.send(text, (error) => {
      reader.isSending = false;
      if (!error) this.#send(reader);
    });
  }
}

function textOf(message: PageMessage): string {
  return JSON.stringify(message);
}
