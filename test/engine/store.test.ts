// Checks tables, transactions, versions and damage on real LMDB files.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { checkStore, removeStore, Store } from "../../compiler-db/engine/index.ts";
import { length, openStore, setUp, temporaryFile } from "./fixture.ts";

const engineUrl = new URL("../../compiler-db/engine/index.ts", import.meta.url).href;

function script(code, path) {
  const source = `import * as engine from ${JSON.stringify(engineUrl)}; const path = process.argv[1]; ${code}`;
  return ["--import", "tsx", "--input-type=module", "-e", source, path];
}

async function closedStore(t, rows) {
  const store = openStore(t);
  store.transaction(() => {
    for (const [key, value] of Object.entries(rows)) store.table("rows").put(key, value);
  });
  await store.close();
  return store.file;
}

void test("tables keep any key, apart from each other", (t) => {
  const store = openStore(t);
  const [table, neighbour] = [store.table("a"), store.table("ab")];
  const keys = ["", "b", "\0", "\ud800", "\ufffd", "x".repeat(5000), "x".repeat(5001)];
  neighbour.put("", "other");
  for (const key of keys) table.put(key, { size: key.length });
  for (const key of keys) assert.deepEqual(table.get(key), { size: key.length });
  assert.deepEqual(new Map(table.entries()), new Map(keys.map((key) => [key, { size: key.length }])));
  table.remove("b");
  assert.deepEqual([table.get("b"), table.count()], [undefined, keys.length - 1]);
  table.clear();
  assert.deepEqual([table.count(), [...neighbour.entries()]], [0, [["", "other"]]]);
});

void test("a transaction sees its own writes and is undone by an error", (t) => {
  const store = openStore(t);
  const table = store.table("rows");
  table.put("kept", 1);
  const attempt = () => {
    table.clear();
    table.put("new", 2);
    assert.deepEqual([[...table.entries()], table.count()], [[["new", 2]], 1]);
    throw new Error("stop");
  };
  assert.throws(() => store.transaction(attempt), /stop/);
  assert.deepEqual([...table.entries()], [["kept", 1]]);
});

void test("usedBytes follows the rows", (t) => {
  const store = openStore(t);
  store.table("rows").put("big", Buffer.alloc(1_000_000));
  assert.ok(store.usedBytes > 1_000_000);
  store.table("rows").clear();
  assert.ok(store.usedBytes < 100_000);
});

void test("another version empties the memos and keeps other tables", async (t) => {
  const path = await closedStore(t, { a: 1 });
  for (const [version, expected] of [
    ["1", "executed"],
    ["1", "reused"],
    ["2", "executed"],
    ["1", "executed"],
  ]) {
    const store = openStore(t, path, version);
    const { database, events } = setUp({ disk: { a: "1" }, store });
    await database.get(length, "a");
    database.flush();
    assert.deepEqual([events(), store.table("rows").get("a")], [[`${expected} length(a)`], 1]);
    await store.close();
  }
});

void test("refresh() shows what another process wrote", (t) => {
  const store = openStore(t);
  assert.equal(store.table("rows").get("a"), undefined);
  const code = `engine.Store.open(path, { version: "1" }).table("rows").put("a", 1)`;
  execFileSync(process.execPath, script(code, store.file));
  store.refresh();
  assert.equal(store.table("rows").get("a"), 1);
});

for (const [part, from, to] of [
  ["value", "value-one", "value-0ne"],
  ["key", "rows\0key-1", "rows\0key-0"],
]) {
  void test(`a row with a damaged ${part} reads as absent and fails the check`, async (t) => {
    const path = await closedStore(t, { "key-1": "value-one", "key-2": "value-two" });
    assert.equal(checkStore(path), true);
    writeFileSync(path, readFileSync(path, "latin1").replaceAll(from, to), "latin1");
    assert.equal(checkStore(path), false);
    const table = openStore(t, path).table("rows");
    assert.deepEqual([table.get("key-0"), table.get("key-1")], [undefined, undefined]);
    assert.deepEqual([...table.entries()], [["key-2", "value-two"]]);
  });
}

void test("a truncated file fails the check, is not opened, and can be removed", async (t) => {
  const path = await closedStore(t, { big: Buffer.alloc(1_000_000) });
  truncateSync(path, statSync(path).size / 2);
  assert.equal(checkStore(path), false);
  assert.throws(() => Store.open(path, { version: "1" }), /truncated/);
  removeStore(path);
  assert.deepEqual([checkStore(path), readdirSync(dirname(path))], [true, []]);
});

void test("a store whose last pages were freed before they were written is not taken for truncated", async (t) => {
  const store = openStore(t);
  const table = store.table("rows");
  for (const value of [1, 2, 3]) table.put("first", value);
  store.transaction(() => {
    for (let index = 0; index < 100; index += 1) table.put(String(index), "x".repeat(500));
    table.clear();
  });
  await store.close();
  assert.equal(checkStore(store.file), true);
});

void test("a file that is no store does not pass the check", (t) => {
  const path = temporaryFile(t);
  writeFileSync(path, "not a store ".repeat(5000));
  const { stdout } = spawnSync(process.execPath, script("console.log('checking', engine.checkStore(path))", path));
  assert.equal(String(stdout), "checking false\n");
});
