// Keeps the store and the daemon's memory within bounds, and serves the `cache` commands.

import { rmSync } from "node:fs";
import type { Store } from "../compiler-db/engine/index.ts";
import { parseConfig } from "./config.ts";
import type { CacheReport } from "./protocol/reports.ts";
import type { Workspace } from "./workspace.ts";

/** About 1 kB each in memory. */
const MAX_MEMOS = 500_000;
const MAX_PATHS = 500_000;
const INTERVAL_MS = 5000;

export class Housekeeping {
  readonly #workspace: Workspace;
  readonly #store: Store;
  #tidiedAtMs = -Infinity;

  constructor(workspace: Workspace, store: Store) {
    this.#workspace = workspace;
    this.#store = store;
  }

  status(): CacheReport {
    this.#store.refresh();
    const { file, usedBytes } = this.#store;
    return { ok: true, store: file, usedBytes, limitBytes: this.#limitBytes(), ...this.#workspace.verdicts.count() };
  }

  async clear(): Promise<CacheReport> {
    await this.#shed();
    this.#workspace.verdicts.collect(() => false);
    return this.status();
  }

  /** Only while no request is at work. Memos go first, then the verdicts of other versions of the tree, then all. */
  async tidy(): Promise<void> {
    if (performance.now() - this.#tidiedAtMs < INTERVAL_MS) return;
    this.#tidiedAtMs = performance.now();
    const { database, disk, verdicts, codeFolder } = this.#workspace;
    rmSync(codeFolder, { recursive: true, force: true });
    if (database.size > MAX_MEMOS || disk.knownPaths > MAX_PATHS) this.#workspace.forget();
    const limitBytes = this.#limitBytes();
    if (this.#store.usedBytes <= limitBytes) return;
    await this.#shed();
    // Shedding only to the limit would have it happen again after the next run.
    for (const kept of [Infinity, 1, 0]) {
      verdicts.collect((_, index) => index < kept);
      if (this.#store.usedBytes <= limitBytes * 0.75) break;
    }
  }

  async #shed(): Promise<void> {
    // A host's footprint is made of parts that no verdict holds.
    await this.#workspace.hosts.stop();
    this.#workspace.forget();
    this.#store.clearMemos();
  }

  /** A broken configuration must not keep anyone from clearing the cache. */
  #limitBytes(): number {
    try {
      return parseConfig(this.#workspace.disk.read("dever.config.json")?.bytes.toString()).storeLimitMb * 2 ** 20;
    } catch {
      return parseConfig(undefined).storeLimitMb * 2 ** 20;
    }
  }
}
