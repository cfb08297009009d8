// Checks which queries run after an edit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Database, defineInput, defineQuery, digestOf } from "../../compiler-db/engine/index.ts";
import { file, length, setUp, total } from "./fixture.ts";

void test("an edit executes only what depends on it", async () => {
  const { database, events } = setUp({ disk: { a: "1", b: "22" } });
  assert.equal(await database.get(total, ["a", "b"]), 3);
  assert.deepEqual(events(), ["executed length(a)", "executed length(b)", "executed total(a,b)"]);
  database.set(file, "b", "333");
  assert.equal(await database.get(total, ["a", "b"]), 4);
  assert.deepEqual(events(), ["reused length(a)", "executed length(b)", "executed total(a,b)"]);
});

void test("an equal result does not disturb its dependents", async () => {
  const { database, events } = setUp({ disk: { a: "1" } });
  await database.get(total, ["a"]);
  events();
  database.set(file, "a", "2");
  await database.get(total, ["a"]);
  assert.deepEqual(events(), ["executed length(a)", "cut-off length(a)", "reused total(a)"]);
});

void test("the revision moves only when a value that was read changes", async () => {
  const { database } = setUp({ disk: { a: "1" } });
  await database.get(length, "a");
  const { revision } = database;
  database.set(file, "a", "1");
  database.set(file, "b", "1");
  database.set(file, "b", "22");
  assert.equal(await database.get(length, "b"), 2);
  assert.equal(database.revision, revision);
  database.set(file, "a", "2");
  assert.equal(database.revision, revision + 1);
});

void test("a dependency behind a changed condition is not brought up to date", async () => {
  const guarded = defineQuery({
    name: "guarded",
    compute: async (context) => ((await context.get(file, "flag")) ? context.get(length, "a") : 0),
  });
  const { database, events } = setUp({ disk: { flag: "on", a: "1" }, definitions: [guarded] });
  await database.get(guarded, "");
  events();
  database.set(file, "a", "22");
  database.set(file, "flag", "");
  assert.equal(await database.get(guarded, ""), 0);
  assert.deepEqual(events(), ["executed guarded()"]);
});

void test("a low change does not walk what depends only on high inputs", async () => {
  const { database, events } = setUp({ disk: { a: "1", "lib/x": "1", "lib/y": "1" } });
  await database.get(total, ["lib/x"]);
  await database.get(total, ["a", "lib/y"]);
  events();
  database.set(file, "a", "22");
  await database.get(total, ["lib/x"]);
  assert.deepEqual(events(), ["reused total(lib/x)"]);
  database.set(file, "lib/y", "22");
  await database.get(total, ["lib/x"]);
  assert.deepEqual(events(), ["reused length(lib/x)", "reused total(lib/x)"]);
});

void test("a memo loses its durability when a dependency does, even at the same digest", async () => {
  const target = defineQuery({
    name: "target",
    compute: async (context) => context.get(file, await context.get(file, "lib/link")),
  });
  const outer = defineQuery({ name: "outer", compute: (context) => context.get(target, "") });
  const { database } = setUp({
    disk: { "lib/link": "lib/x", "lib/x": "same", a: "same" },
    definitions: [target, outer],
  });
  await database.get(outer, "");
  database.set(file, "lib/link", "a");
  await database.get(outer, "");
  database.set(file, "a", "new");
  assert.equal(await database.get(outer, ""), "new");
});

void test("a verified memo costs no turn of the event loop", async () => {
  const { database, events } = setUp({ disk: { a: "1" } });
  await database.get(total, ["a"]);
  events();
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  await database.get(total, ["a"]);
  assert.deepEqual([hasTurned, events()], [false, []]);
});

void test("errors are not memoized, and a query that caught one runs again at the next revision", async () => {
  const careful = defineQuery({ name: "careful", compute: (context) => context.get(length, "lib/a").catch(() => -1) });
  const { database, events } = setUp({ definitions: [careful] });
  await assert.rejects(database.get(length, "lib/a"), TypeError);
  assert.equal(await database.get(careful, ""), -1);
  assert.deepEqual(events(), ["executed careful()"]);
  database.set(file, "lib/a", "1");
  assert.equal(await database.get(careful, ""), 1);

  let calls = 0;
  const flaky = defineQuery({ name: "flaky", compute: () => (++calls === 1 ? assert.fail("once") : calls) });
  const other = setUp({ definitions: [flaky] }).database;
  await assert.rejects(other.get(flaky, ""), /once/);
  assert.equal(await other.get(flaky, ""), 2);
});

void test("equal keys share a memo, and values come back in canonical order", async () => {
  const echo = defineQuery({ name: "echo", compute: (_, key) => ({ z: key, a: 1 }) });
  const { database } = setUp({ definitions: [echo] });
  for (const key of [{ a: 1, b: 2 }, { b: 2, a: 1 }, 1, "1", "\0\x01", undefined]) {
    assert.deepEqual((await database.get(echo, key)).z, key);
  }
  assert.equal(database.size, 5);
  assert.deepEqual(Object.keys(await database.get(echo, 1)), ["a", "z"]);
});

void test("memos() lists what holds now, dependencies first", async () => {
  const { database } = setUp({ disk: { a: "1", b: "22" } });
  await database.get(length, "b");
  await database.get(total, ["a"]);
  database.set(file, "b", "");
  await database.get(total, ["a"]);
  assert.deepEqual(database.memos(), [
    { name: "length", key: "a", digest: digestOf(1) },
    { name: "total", key: ["a"], digest: digestOf(1) },
  ]);
});

void test("wrong wiring is named", async () => {
  const unbound = defineInput({ name: "unbound" });
  assert.throws(() => new Database({ definitions: [file, defineInput({ name: "file" })] }), /Two definitions/);
  await assert.rejects(setUp().database.get(unbound, ""), /unbound is not among/);
  await assert.rejects(setUp({ definitions: [unbound] }).database.get(unbound, "k"), /unbound\('k'\) has no value/);
});
