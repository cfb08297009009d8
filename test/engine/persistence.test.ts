// Checks what a restarted database takes from the store.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineQuery } from "../../compiler-db/engine/index.ts";
import { MEMO_TABLE } from "../../compiler-db/engine/store.ts";
import { file, length, openStore, setUp, total } from "./fixture.ts";

async function restartAfter(t, before, after, request) {
  const store = openStore(t);
  const { database } = setUp({ ...before, store });
  await request(database);
  database.flush();
  await store.close();
  return setUp({ ...after, store: openStore(t, store.file) });
}

void test("a restart with no edit executes nothing, and loads only what is asked for", async (t) => {
  const long = "x".repeat(5000);
  const disk = { a: "1", [long]: "22" };
  const { database, events } = await restartAfter(t, { disk }, { disk }, (first) => first.get(total, ["a", long]));
  assert.equal(await database.get(length, "a"), 1);
  assert.equal(database.size, 1);
  assert.equal(await database.get(total, ["a", long]), 3);
  assert.deepEqual(events(), ["reused length(a)", `reused length(${long})`, `reused total(a,${long})`]);
});

void test("an edit while stopped is found, also in a durable input, and is cut off", async (t) => {
  const { database, events } = await restartAfter(t, { disk: { "lib/a": "1" } }, { disk: { "lib/a": "2" } }, (first) =>
    first.get(total, ["lib/a"]),
  );
  await database.get(total, ["lib/a"]);
  assert.deepEqual(events(), ["executed length(lib/a)", "cut-off length(lib/a)", "reused total(lib/a)"]);
});

void test("diagnostics are stored with the memo and replaced with it", async (t) => {
  const lint = defineQuery({ name: "lint", compute: async ({ get, report }) => report(await get(file, "a")) });
  const options = { disk: { a: "first" }, definitions: [lint] };
  const { database, events } = await restartAfter(t, options, options, (first) => first.get(lint, ""));
  assert.deepEqual([await database.diagnostics(lint, ""), events()], [["first"], ["reused lint()"]]);
  database.set(file, "a", "second");
  assert.deepEqual(await database.diagnostics(lint, ""), ["second"]);
});

void test("another version of a query runs again, and so do its dependents", async (t) => {
  let inner = defineQuery({ name: "inner", version: 1, compute: () => "old" });
  const outer = defineQuery({ name: "outer", compute: (context) => context.get(inner, "") });
  const newer = defineQuery({ name: "inner", version: 2, compute: () => "new" });
  const { database } = await restartAfter(
    t,
    { definitions: [inner, outer] },
    { definitions: [newer, outer] },
    (first) => first.get(outer, ""),
  );
  inner = newer;
  assert.equal(await database.get(outer, ""), "new");
});

void test("a memo whose dependency is no longer defined runs again", async (t) => {
  const inner = defineQuery({ name: "inner", compute: () => "old" });
  const outer = defineQuery({ name: "outer", compute: (context) => context.get(inner, "") });
  const alone = defineQuery({ name: "outer", compute: () => "new" });
  const { database } = await restartAfter(t, { definitions: [inner, outer] }, { definitions: [alone] }, (first) =>
    first.get(outer, ""),
  );
  assert.equal(await database.get(alone, ""), "new");
});

void test("forget() empties the memory, keeps the memos and reads inputs again", async (t) => {
  const disk = { a: "1", b: "1" };
  const { database, events } = setUp({ disk, store: openStore(t) });
  await database.get(total, ["a", "b"]);
  events();
  database.forget();
  assert.equal(database.size, 0);
  disk.b = "22";
  assert.equal(await database.get(total, ["a", "b"]), 3);
  assert.deepEqual(events(), ["reused length(a)", "executed length(b)", "executed total(a,b)"]);
});

void test("memos are written without being asked, and a closed store does no harm then", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const store = openStore(t);
  const { database } = setUp({ disk: { a: "1", b: "1" }, store });
  await database.get(length, "a");
  assert.equal(store.table(MEMO_TABLE).count(), 0);
  t.mock.timers.tick(1000);
  assert.equal(store.table(MEMO_TABLE).count(), 1);
  await database.get(length, "b");
  await store.close();
  t.mock.timers.tick(1000);
  assert.throws(() => database.flush(), /is closed/);
});

void test("a trim keeps what recent revisions needed, and the store still has the rest", async (t) => {
  const { database, events } = setUp({ disk: { a: "1", b: "22" }, store: openStore(t) });
  await database.get(total, ["a", "b"]);
  database.set(file, "a", "333");
  await database.get(total, ["a"]);
  database.trim(1, [file]);
  assert.equal(database.size, 2);
  events();
  assert.equal(await database.get(total, ["a", "b"]), 5);
  assert.ok(events().includes("reused length(b)"));
});
