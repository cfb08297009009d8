// Collects what has changed for a watch, and tells the user's changes from the suite's own.

import { dirname } from "node:path";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import { toAbsolute, toRootPath } from "../../native/paths.ts";
import { recordsOf, type Thread } from "../../native/trace/logs.ts";
import { inspectEntry } from "../stamp.ts";
import { covers } from "../suite.ts";

const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** After this many rounds in a row in which a path changed, the suite is taken to write it, where no tracer sees. */
const ECHOES = { code: 5, other: 2 } as const;
/** A file's time lags the clock by up to a tick. */
const TICK_MS = 11;

export class Changes {
  /** Known inputs whose content has changed since a suite was last opened. */
  readonly edited: Set<RootPath> = new Set();
  /** Inputs that changed under a running test. */
  readonly moved: Set<RootPath> = new Set();
  readonly #root: string;
  /** Paths of the project's tree with an event since the round began. */
  readonly #touched = new Set<RootPath>();
  /** What the tests of this round and of the one before have written, each with the end of that test. */
  #writes = new Map<RootPath, number>();
  #earlierWrites = new Map<RootPath, number>();
  #echoes = new Map<RootPath, number>();
  #earlierEchoes = new Map<RootPath, number>();
  #round = { startMs: 0, endMs: 0 };

  constructor(root: string) {
    this.#root = root;
  }

  touch(path: RootPath): void {
    this.#touched.add(path);
  }

  forgetTouched(): void {
    this.#touched.clear();
  }

  noteWrites(threads: readonly Thread[]): void {
    for (const { path } of recordsOf(threads, "write", "ensure"))
      this.#writes.set(toRootPath(this.#root, path), Date.now());
  }

  startRound(): void {
    for (const paths of [this.edited, this.moved, this.#touched]) paths.clear();
    [this.#earlierWrites, this.#writes] = [this.#writes, new Map()];
    [this.#earlierEchoes, this.#echoes] = [this.#echoes, new Map()];
    this.#round = { startMs: Date.now(), endMs: Infinity };
  }

  endRound(): void {
    this.#round.endMs = Date.now();
  }

  /** While a round is going: the edits that are sure enough to be a person's to cut it short. */
  savedCode(): RootPath[] {
    const writes = [...this.#writes.keys(), ...this.#earlierWrites.keys()];
    return [...this.edited].filter(
      (path) =>
        CODE.test(path) &&
        !writes.some((written) => covers(written, path)) &&
        (this.#earlierEchoes.get(path) ?? 0) < ECHOES.code,
    );
  }

  /**
   * Between rounds: takes the paths that call for another. `isBlind` says that some of the suite has no footprint, so that
   * any file of the project may matter. `echoes` are the paths that the suite is now taken to write.
   */
  take(isBlind: boolean, outdated: readonly RootPath[]): { changed: RootPath[]; echoes: RootPath[] } {
    const touched = isBlind ? [...this.#touched].filter((path) => this.#isSave(path)) : [];
    const all = new Set([...this.edited, ...this.moved, ...outdated, ...touched]);
    for (const paths of [this.edited, this.moved, ...(isBlind ? [this.#touched] : [])]) paths.clear();
    const found = { changed: [] as RootPath[], echoes: [] as RootPath[] };
    for (const path of all) {
      const changedAtMs = this.#changedAtMs(path);
      if (this.#isWritten(path, changedAtMs)) continue;
      const count = changedAtMs <= this.#round.endMs ? (this.#earlierEchoes.get(path) ?? 0) + 1 : 0;
      const limit = CODE.test(path) ? ECHOES.code : ECHOES.other;
      if (count < limit) found.changed.push(path);
      else if (!this.#echoes.has(path)) found.echoes.push(path);
      this.#echoes.set(path, count);
    }
    return found;
  }

  /** An event for what the round has seen can come late, and a temporary file has come and gone. */
  #isSave(path: RootPath): boolean {
    const stats = inspectEntry(toAbsolute(this.#root, path));
    if (typeof stats === "string") return CODE.test(path) && !/\.timestamp-|(^|\/)\./.test(path);
    return !stats.isDirectory() && stats.ctimeMs >= this.#round.startMs - TICK_MS;
  }

  /** A folder's listing changes with what is written in it. */
  #isWritten(path: RootPath, changedAtMs: number): boolean {
    for (const [written, endMs] of this.#writes) {
      if (changedAtMs <= endMs && (covers(written, path) || covers(path, written))) return true;
    }
    return false;
  }

  /** For an absent path, the time of the nearest folder. */
  #changedAtMs(path: RootPath): number {
    for (let absolute = toAbsolute(this.#root, path); ; absolute = dirname(absolute)) {
      const stats = inspectEntry(absolute);
      if (typeof stats !== "string") return stats.ctimeMs;
    }
  }
}
