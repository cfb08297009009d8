// What the self-tests ask of their child processes, and what those answer.

import type { Digest } from "../../compiler-db/engine/index.ts";
import type { NodeBinary } from "../../native/process/node.ts";

/** A copy of the project. Its root is `place + original`, so that the root's ancestors have a mirror too. */
export interface Copy {
  readonly place: string;
  readonly original: string;
}

export interface Trial {
  readonly copy: Copy;
  /** For stores and traces. It lies outside every copy. */
  readonly scratchFolder: string;
  readonly seed: number;
  readonly node: NodeBinary;
  /** The caller's `NODE_OPTIONS`, which are meant for the suite's loader and not for the child. */
  readonly nodeOptions: string | undefined;
}

export type Job =
  | { readonly kind: "copy"; readonly original: string; readonly places: readonly string[]; readonly without: string }
  | { readonly kind: "build"; readonly trial: Trial; readonly order: string }
  | { readonly kind: "diff"; readonly trial: Trial; readonly edits: number };

export interface Result {
  readonly query: string;
  readonly key: string;
  readonly digest: Digest;
  /** A loader's host accumulates reads, so the queries that check them depend on the order of the questions. */
  readonly mayBeAlone: boolean;
}

export interface Difference {
  readonly query: string;
  readonly key: string;
  readonly after?: string;
}

export interface Finding {
  readonly compared: number;
  /** The names of the queries whose results were compared. */
  readonly queries: readonly string[];
  readonly difference?: Difference;
}

export interface Answers {
  readonly copy: null;
  /** Dependencies first. */
  readonly build: readonly Result[];
  readonly diff: Finding;
}

export function rootOf({ place, original }: Copy): string {
  return place + original;
}
