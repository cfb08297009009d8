// Sends one connection's messages, and bounds what waits in memory for a client that reads slowly.

import type { WebSocket } from "ws";
import { encodeMessage } from "./protocol/messages.ts";
import type { Progress } from "./protocol/reports.ts";

const BACKLOG_LIMIT_BYTES = 32 * 2 ** 20;

export class Outbox {
  readonly #connection: WebSocket;
  #sent: Promise<unknown> = Promise.resolve();
  #dropped = 0;

  constructor(connection: WebSocket) {
    this.#connection = connection;
  }

  /** Past the limit only a watch's own events are kept. Those are few, since its next round waits for `emptied`. */
  emit(progress: Progress): void {
    const isKept = "round" in progress || progress.kind === "idle";
    if (isKept || this.#connection.bufferedAmount < BACKLOG_LIMIT_BYTES)
      this.send(encodeMessage({ kind: "progress", progress }));
    else this.#dropped += 1;
  }

  send(bytes: Buffer): void {
    if (this.#dropped > 0) {
      const message = `${this.#dropped} pieces of progress were left out, since this client did not keep up`;
      this.#connection.send(encodeMessage({ kind: "progress", progress: { kind: "waiting", message } }));
      this.#dropped = 0;
    }
    this.#sent = new Promise((resolve) => this.#connection.send(bytes, resolve));
  }

  /** Resolves once the system has taken all that was sent, or the connection has closed, or `graceMs` after an abort. */
  async emptied(signal: AbortSignal, graceMs: number = 0): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    let giveUp: (() => void) | undefined;
    const startTimer = (): void => void (timer = setTimeout(() => giveUp?.(), graceMs));
    if (signal.aborted) startTimer();
    signal.addEventListener("abort", startTimer);
    await new Promise<void>((resolve) => void this.#sent.then((giveUp = () => resolve())));
    signal.removeEventListener("abort", startTimer);
    clearTimeout(timer);
  }
}
