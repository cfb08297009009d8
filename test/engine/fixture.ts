// Builds databases over an in-memory disk, and records the work that they do.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Database, defineInput, defineQuery, provide, Store } from "../../compiler-db/engine/index.ts";

export const file = defineInput({ name: "file", durability: (path) => (path.startsWith("lib/") ? "high" : "low") });

export const length = defineQuery({
  name: "length",
  compute: async (context, path) => (await context.get(file, path)).length,
});

export const total = defineQuery({
  name: "total",
  async compute(context, paths) {
    const lengths = await Promise.all(paths.map((path) => context.get(length, path)));
    return lengths.reduce((sum, value) => sum + value, 0);
  },
});

/** `events()` returns what happened since its last call. */
export function setUp({ disk = {}, definitions = [], bindings = [], store } = {}) {
  const database = new Database({
    definitions: [file, length, total, ...definitions],
    bindings: [provide(file, (path) => disk[path]), ...bindings],
    store,
  });
  const log = [];
  database.subscribe(({ kind, name, key }) => log.push(`${kind} ${name}(${String(key)})`));
  return { database, events: () => log.splice(0) };
}

export function temporaryFile(t) {
  const folder = mkdtempSync(join(tmpdir(), "dever-engine-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return join(folder, "store.mdb");
}

export function openStore(t, path = temporaryFile(t), version = "1") {
  const store = Store.open(path, { version });
  t.after(() => store.close());
  return store;
}

export function barrier() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
