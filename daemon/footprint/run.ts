// One traced run, as the steps that make its footprint see it.

import type { Context } from "../../compiler-db/engine/index.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type { Thread } from "../../native/trace/logs.ts";
import type { Workspace } from "../workspace.ts";
import { Draft } from "./draft.ts";
import { Ownership } from "./ownership.ts";

export class Run {
  readonly workspace: Workspace;
  readonly threads: readonly Thread[];
  readonly draft: Draft;
  readonly ownership: Ownership;
  /** When the first tracer started, on the wall clock. */
  readonly startMs: number;
  readonly #expected = { content: new Set<RootPath>(), entry: new Set<RootPath>() };

  constructor(workspace: Workspace, context: Context, threads: readonly Thread[]) {
    this.workspace = workspace;
    this.threads = threads;
    this.draft = new Draft(workspace.root, context);
    this.ownership = new Ownership(threads, this.draft);
    this.startMs = threads.reduce((earliest, { timeMs }) => Math.min(earliest, timeMs), Date.now());
  }

  /** For what Node consulted out of the tracer's sight, and so has no stamp. */
  expectStill(path: RootPath, what: "content" | "entry"): void {
    this.#expected[what].add(path);
  }

  checkExpected(): void {
    for (const what of ["content", "entry"] as const) {
      for (const path of this.#expected[what]) {
        if (this.workspace.disk.changedSince(path, what, this.startMs)) this.draft.addMoved(path);
      }
    }
  }
}
