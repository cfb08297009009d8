// Provides the modification times that tests have looked at, and keeps them true.

import { type Binding, type Database, provide } from "../compiler-db/engine/index.ts";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import { modified } from "../compiler-db/queries/footprint.ts";
import { toAbsolute } from "../native/paths.ts";
import { inspect } from "./stamp.ts";

export class Times {
  readonly binding: Binding = provide(modified, (path) => this.#read(path));
  readonly #root: string;
  readonly #paths = new Set<RootPath>();

  constructor(root: string) {
    this.#root = root;
  }

  refresh(database: Database): void {
    for (const path of this.#paths) database.set(modified, path, this.#read(path));
  }

  forget(): void {
    this.#paths.clear();
  }

  #read(path: RootPath): number | null {
    this.#paths.add(path);
    const stats = inspect(toAbsolute(this.#root, path));
    return typeof stats === "string" ? null : stats.mtimeMs;
  }
}
