// One life of a workspace over a copy, from opening its store to closing it.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Context, Store } from "../../compiler-db/engine/index.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import { Workspace, type WorkspaceOptions } from "../workspace.ts";
import { rootOf, type Trial } from "./jobs.ts";

/** Queries beyond the registry's, and how to ask them about a source file. */
export interface Extension extends NonNullable<WorkspaceOptions["extra"]> {
  readonly ask: (context: Context, source: RootPath) => Promise<unknown>;
}

export interface Session {
  readonly workspace: Workspace;
  close(): Promise<void>;
}

/** Sessions of one name share a store. */
export function openSession(trial: Trial, name: string, extra: Extension | undefined): Session {
  const scratchFolder = folderOf(trial, name);
  mkdirSync(scratchFolder, { recursive: true });
  const store = Store.open(join(scratchFolder, "store.mdb"), { version: "selftest" });
  const workspace = new Workspace({ root: rootOf(trial.copy), store, scratchFolder, extra });
  return {
    workspace,
    async close() {
      await workspace.close();
      await store.close();
    },
  };
}

export function folderOf({ scratchFolder }: Trial, name: string): string {
  return join(scratchFolder, name);
}
