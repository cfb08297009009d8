// Decides when a daemon ends, and ends it in order: requests, then the project and store, then the process.

import { setMaxListeners } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import type { Logger } from "pino";
import { Failure } from "../native/failure.ts";
import { entryPath } from "../native/process/entry.ts";
import type { Launch } from "./protocol/launch.ts";
import type { Listener } from "./socket.ts";
import { keepVigil } from "./vigil.ts";

/** After a bug, nothing that this process computed is trusted. */
export type Health = "sound" | "suspect";

/** What a daemon cannot do without. */
export interface Surroundings {
  readonly socket: string;
  readonly listener: Listener;
  readonly identity: string;
}

type Phase = "serving" | "draining" | "closing";

/** However short the idle time, the client that started the daemon gets this long to connect. */
const firstRequestMs: number = 1000;
/** How long cancelled requests, and then closing, may take before the process exits regardless. */
const patienceMs: number = 10_000;

export class Lifecycle {
  readonly #log: Logger;
  readonly #close: (health: Health) => Promise<void>;
  readonly #requests: Set<AbortController> = new Set();
  readonly #leaving: AbortController = new AbortController();
  #surroundings: (Surroundings & { readonly root: string }) | undefined;
  #phase: Phase = "serving";
  #health: Health = "sound";
  /** A private daemon has none. */
  #idleMs: number | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(log: Logger, close: (health: Health) => Promise<void>) {
    this.#log = log;
    this.#close = close;
    setMaxListeners(0, this.#leaving.signal);
  }

  get isServing(): boolean {
    return this.#phase === "serving";
  }

  get leaving(): AbortSignal {
    return this.#leaving.signal;
  }

  get requests(): number {
    return this.#requests.size;
  }

  /** Subscribes to everything outside a request that ends a daemon. */
  watch({ root, mode, idleMs }: Launch, surroundings: Surroundings): void {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => this.stop(signal));
    process.on("uncaughtException", (error) => {
      const failure = this.noteBug(error);
      this.stop("an uncaught error", failure);
    });
    this.#surroundings = { ...surroundings, root };
    keepVigil([root, surroundings.socket, entryPath("identity")], () => this.checkSurroundings());
    if (mode === "private") {
      process.stdin.on("close", () => this.stop("its client is done")).resume();
    } else {
      this.#idleMs = idleMs;
      this.#retireIfIdleFor(Math.max(idleMs, firstRequestMs));
    }
  }

  checkSurroundings(): void {
    if (!this.#surroundings) return;
    const { root, listener, identity } = this.#surroundings;
    if (!existsSync(root)) this.stop("its root is gone");
    else if (!listener.isReachable()) this.retire("its socket is gone");
    // It would start the new build's tracer and hosts, which need not speak as the old ones did.
    else if ((installedIdentity() || identity) !== identity) this.retire("it was upgraded");
  }

  /** The daemon stays until `work` has ended. */
  async during(controller: AbortController, work: () => Promise<void>): Promise<void> {
    this.#requests.add(controller);
    try {
      await work();
    } finally {
      this.#requests.delete(controller);
      if (this.#idleMs !== undefined) this.#retireIfIdleFor(this.#idleMs);
      this.#closeIfDrained();
    }
  }

  /** Takes no more commands, and exits when the running ones have finished. */
  retire(cause: string): void {
    if (this.#phase !== "serving") return;
    this.#phase = "draining";
    this.#log.info({ cause }, "leaving");
    this.#leaving.abort();
    this.#closeIfDrained();
  }

  /** Retires, and cancels the running commands, whose clients are told the failure. */
  stop(cause: string, failure?: Failure): void {
    this.retire(cause);
    const reason =
      failure ?? new Failure("daemon-stopped", `The daemon was stopped (${cause}). Run the command again.`);
    for (const controller of this.#requests) controller.abort(reason);
    this.#exitAfterPatience();
  }

  /** Logs a bug and marks the memos for clearing. The caller then retires or stops the daemon. */
  noteBug(error: unknown): Failure {
    this.#health = "suspect";
    this.#log.error({ err: error }, "internal error");
    return new Failure(
      "internal",
      `Dever met a bug of its own: ${error instanceof Error ? error.message : String(error)}`,
    );
  }

  #retireIfIdleFor(ms: number): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      if (this.#requests.size === 0) this.retire("idle");
    }, ms);
  }

  #closeIfDrained(): void {
    if (this.#phase !== "draining" || this.#requests.size > 0) return;
    this.#phase = "closing";
    this.#exitAfterPatience();
    this.#close(this.#health).then(
      () => process.exit(this.#health === "sound" ? 0 : 1),
      (error: unknown) => {
        this.#log.error({ err: error }, "could not close");
        process.exit(1);
      },
    );
  }

  #exitAfterPatience(): void {
    setTimeout(() => {
      this.#log.error({ requests: this.#requests.size }, "gave up waiting to close");
      process.exit(1);
    }, patienceMs);
  }
}

/** Empty in the middle of an installation. */
function installedIdentity(): string {
  try {
    return readFileSync(entryPath("identity"), "utf8");
  } catch {
    return "";
  }
}
