// Tells what a run made itself from what it found. What it wrote before it read is not an input.

import { dirname } from "node:path";
import { ABSENT } from "../../compiler-db/queries/observation.ts";
import { recordsOf, type Thread } from "../../native/trace/logs.ts";
import type { PathRecord } from "../../native/trace/records.ts";
import { inspectEntry } from "../stamp.ts";
import type { Draft } from "./draft.ts";

/** Devices and the kernel's own files stand with the clock and randomness. */
const NOT_AN_INPUT = /^\/(dev\/(?!shm\/)|proc\/|sys\/)/;
/** tsx keeps transforms there under the hash of all that goes into them, and a pipe to its own command. */
const TSX_FOLDER = /\/tsx-(cache-)?\d+(\/|$)/;

/** So does v8-compile-cache, which ts-node uses, with V8's bytecode. */
const BYTECODE_FOLDER = /\/v8-compile-cache(-\d+)?(\/|$)/;

export class Ownership {
  /** Since when all at and under each path has been the run's own. */
  readonly #trees = new Map<string, number>();
  /** Since when each of these has been sure to exist. */
  readonly #present = new Map<string, number>();
  readonly #usesTsx: boolean;

  constructor(threads: readonly Thread[], draft: Draft) {
    for (const record of recordsOf(threads, "write", "ensure").toSorted((a, b) => b.atMs - a.atMs)) {
      this.#trees.set(record.path, record.atMs);
    }
    this.#usesTsx = recordsOf(threads, "load").some(({ path }) => path.includes("/node_modules/tsx/"));
    const written = recordsOf(threads, "write");
    for (const { path, deepest, atMs } of recordsOf(threads, "ensure")) {
      if (this.#trees.get(path) !== atMs || this.owns(dirname(path), atMs) || this.isIgnored(path)) continue;
      // A run that clears up owns the whole folder, because it was absent. One that leaves it will find it there next.
      if (inspectEntry(path) === "absent") {
        draft.add({ kind: "presence", path: draft.pathOf(path) }, ABSENT);
        continue;
      }
      this.#trees.set(path, written.find((record) => record.path === path)?.atMs ?? Infinity);
      for (let made = deepest; made.startsWith(path); made = dirname(made)) this.#present.set(made, atMs);
    }
  }

  owns(path: string, atMs: number): boolean {
    if (this.#trees.size === 0) return false;
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      if ((this.#trees.get(path.slice(0, end)) ?? Infinity) < atMs) return true;
    }
    return false;
  }

  isIgnored(path: string): boolean {
    return (
      NOT_AN_INPUT.test(path) ||
      (BYTECODE_FOLDER.test(path) && !path.includes("/node_modules/")) ||
      (this.#usesTsx && TSX_FOLDER.test(path))
    );
  }

  /** The path that a record observes: none if it is the run's own, and the real one behind a link that the run made. */
  inputOf({ kind, path, real = path, atMs }: PathRecord & { readonly kind: string }): string | undefined {
    if (this.isIgnored(path) || this.owns(real, atMs)) return undefined;
    if (kind === "presence" && (this.#present.get(real) ?? Infinity) < atMs) return undefined;
    return this.owns(path, atMs) ? real : path;
  }

  /** The folder itself, or the nearest one above it that the run found. */
  nearestFound(folder: string, atMs: number): string {
    return this.owns(folder, atMs) ? this.nearestFound(dirname(folder), atMs) : folder;
  }
}
