// Keeps test processes that were started before they are needed. Each waits in the tracer, and ends if this process does.

import type { ChildProcess } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Writable } from "node:stream";
import { type Release, RELEASE_DESCRIPTOR } from "../trace/records.ts";
import { type GroupCommand, startGroup } from "./group.ts";

interface Spare {
  readonly key: string;
  readonly child: ChildProcess;
  /** Of what Node has read before it waits. */
  readonly stamps: string;
}

/** A spare takes about 15 MB of its own. */
const IDLE_MS = 120_000;
const NAMES_A_FILE: readonly string[] = ["NODE_EXTRA_CA_CERTS", "OPENSSL_CONF", "SSL_CERT_FILE"];

export class Spares {
  /** While this is above zero, spares wait however long it takes. */
  keepers = 0;
  /** One for each slot of a run. */
  readonly #waiting = new Map<number, Spare>();
  #idle: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** Sets the slot's spare to work, if it was started for this command, and starts the next. */
  release(slot: number, command: GroupCommand, release: Release): ChildProcess {
    const spare = this.#waiting.get(slot);
    const fits = spare?.key === keyOf(command) && spare.stamps === stampsOf(command);
    if (fits) this.#waiting.delete(slot);
    const child = fits ? spare.child : start(command);
    const line = child.stdio[RELEASE_DESCRIPTOR];
    if (line instanceof Writable) line.end(JSON.stringify(release));
    setImmediate(() => this.prepare(slot, command));
    return child;
  }

  prepare(slot: number, command: GroupCommand): void {
    if (this.#isClosed) return;
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => (this.keepers > 0 ? this.#idle?.refresh() : this.#endAll()), IDLE_MS).unref();
    const [key, stamps, older] = [keyOf(command), stampsOf(command), this.#waiting.get(slot)];
    if (older?.key === key && older.stamps === stamps) return;
    older?.child.kill("SIGKILL");
    const spare = { key, stamps, child: start(command) };
    const forget = (): void => {
      if (this.#waiting.get(slot) === spare) this.#waiting.delete(slot);
    };
    spare.child.on("error", forget).on("exit", forget);
    this.#waiting.set(slot, spare);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#idle);
    await Promise.all(this.#endAll().map((child) => new Promise((done) => child.on("exit", done).on("error", done))));
  }

  #endAll(): ChildProcess[] {
    const children = [...this.#waiting.values()].map(({ child }) => child);
    this.#waiting.clear();
    return children.filter((child) => child.kill("SIGKILL"));
  }
}

function start(command: GroupCommand): ChildProcess {
  const child = startGroup(command, ["pipe", "pipe"]);
  // A process that ends before it has read its release is judged by its exit.
  child.stdio?.[RELEASE_DESCRIPTOR]?.on("error", () => {});
  return child;
}

function keyOf({ file, arguments: words, folder, environment }: GroupCommand): string {
  return JSON.stringify([file, words, folder, environment]);
}

/** To resolve a preload, Node reads the nearest package.json and keeps it. */
function stampsOf({ file, folder, environment }: GroupCommand): string {
  const paths = [file, "/etc/localtime", ...NAMES_A_FILE.flatMap((name) => environment[name] || [])];
  for (let above = folder, below = ""; above !== below; below = above, above = dirname(above))
    paths.push(join(above, "package.json"));
  try {
    const stats = paths.map((path) => statSync(resolve(folder, path), { throwIfNoEntry: false }));
    return JSON.stringify([statSync(folder).ino, stats.map((each) => each && [each.ino, each.size, each.ctimeMs])]);
  } catch {
    return String(Math.random());
  }
}
