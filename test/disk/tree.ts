// Makes a real temporary project with a database over it, and edits it from data.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Database } from "../../compiler-db/engine/index.ts";
import { content, entry, listing, root, text } from "../../compiler-db/queries/disk.ts";
import { trailQueries } from "../../compiler-db/queries/trail.ts";
import { Disk } from "../../daemon/disk.ts";

/** `files` is as for `edit`. The root lies one level down, so that `../x` is also temporary. */
export function makeTree(t, files, rootName = "project") {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dever-disk-")));
  t.after(() => fs.rmSync(top, { recursive: true, force: true }));
  const folder = path.join(top, rootName);
  fs.mkdirSync(folder, { recursive: true });
  const disk = new Disk(folder);
  const definitions = [content, entry, listing, root, text, ...trailQueries];
  const database = new Database({ definitions, bindings: disk.bindings });
  const edit = (changes) => Object.entries(changes).forEach(([name, value]) => put(folder, name, value));
  edit(files);
  return { root: folder, disk, database, edit };
}

/** Moves the clock ahead, so that stamps count as settled and only they can reveal a change. */
export function settleStamps(t) {
  const now = Date.now;
  t.mock.method(Date, "now", () => now() + 60_000);
}

/** Returns once the file system's clock has moved on from every write so far, and says what time it then shows. */
export function awaitTick(tree, laterThanMs = 0) {
  const probe = path.join(tree.root, "../tick");
  const stamp = () => (fs.writeFileSync(probe, "x"), fs.statSync(probe).ctimeMs);
  const first = stamp();
  const deadline = performance.now() + 5000;
  for (;;) {
    const latest = stamp();
    if (latest > first + laterThanMs) return latest;
    if (performance.now() > deadline) throw new Error("The file system's clock stands still");
  }
}

/** A value is text, `null` to remove, `{ link }`, `{ json }`, `{ folder }`, `{ fifo }`, `{ size }`, `{ mode }` or `{ from }`. */
function put(folder, name, value) {
  const file = path.join(folder, name);
  if (value === null) return fs.rmSync(file, { recursive: true, force: true });
  if (value.mode) return fs.chmodSync(file, value.mode);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (typeof value === "string") return fs.writeFileSync(file, value);
  if (value.json) return fs.writeFileSync(file, JSON.stringify(value.json));
  fs.rmSync(file, { recursive: true, force: true });
  if (value.from) return fs.renameSync(path.join(folder, value.from), file);
  if (value.folder) return fs.mkdirSync(file);
  if (value.fifo) return execFileSync("mkfifo", [file]);
  if (value.link) return fs.symlinkSync(value.link.replace("$ROOT", folder), file);
  fs.writeFileSync(file, "");
  return fs.truncateSync(file, value.size);
}
