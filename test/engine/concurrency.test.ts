// Checks shared work, cancellation and cycles.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CycleError, defineQuery } from "../../compiler-db/engine/index.ts";
import { barrier, file, length, setUp } from "./fixture.ts";

function setUpSlow() {
  const started = barrier();
  const finish = barrier();
  const signals = [];
  const slow = defineQuery({
    name: "slow",
    async compute(context, path) {
      const text = await context.get(file, path);
      signals.push(context.signal);
      started.open();
      await finish.opened;
      return text;
    },
  });
  const outer = defineQuery({ name: "outer", compute: (context, path) => context.get(slow, path) });
  const aborted = () => signals.map((signal) => signal.aborted);
  return {
    ...setUp({ disk: { a: "old", b: "b" }, definitions: [slow, outer] }),
    slow,
    outer,
    started,
    finish,
    aborted,
  };
}

void test("callers share one execution, and one's abort does not fail another", async () => {
  const { database, slow, outer, started, finish, aborted } = setUpSlow();
  const controller = new AbortController();
  const first = database.get(outer, "a", { signal: controller.signal });
  const second = database.get(slow, "a");
  await started.opened;
  controller.abort(new Error("enough"));
  await assert.rejects(first, /enough/);
  finish.open();
  assert.equal(await second, "old");
  assert.deepEqual(aborted(), [false]);
});

void test("work that no caller waits for is cancelled and not stored", async () => {
  const { database, events, outer, started, finish, aborted } = setUpSlow();
  const controller = new AbortController();
  const request = database.get(outer, "a", { signal: controller.signal });
  await started.opened;
  controller.abort();
  await assert.rejects(request, { name: "AbortError" });
  finish.open();
  await nextTurn();
  assert.deepEqual([aborted(), events(), database.size], [[true], [], 0]);
});

void test("a request that is already aborted starts nothing", async () => {
  const { database, slow, aborted } = setUpSlow();
  await assert.rejects(database.get(slow, "a", { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.deepEqual(aborted(), []);
});

void test("an edit cancels outdated work, and the request starts again", async () => {
  const { database, events, outer, started, finish, aborted } = setUpSlow();
  const request = database.get(outer, "a");
  await started.opened;
  database.set(file, "a", "new");
  finish.open();
  assert.equal(await request, "new");
  assert.deepEqual(aborted(), [true, false]);
  assert.deepEqual(events(), ["executed slow(a)", "executed outer(a)"]);
});

void test("read() sees one revision", async () => {
  const { database, slow, started, finish } = setUpSlow();
  const request = database.read(async ({ get }) => [await get(file, "a"), await get(slow, "b"), await get(file, "a")]);
  await started.opened;
  database.set(file, "a", "new");
  finish.open();
  assert.deepEqual(await request, ["new", "b", "new"]);
});

void test("an edit from a listener is not missed", async () => {
  const outer = defineQuery({ name: "outer", compute: (context) => context.get(length, "a") });
  const { database } = setUp({ disk: { a: "1", b: "1" }, definitions: [outer] });
  await Promise.all([database.get(outer, ""), database.get(file, "b")]);
  database.set(file, "b", "2");
  const unsubscribe = database.subscribe(() => {
    unsubscribe();
    database.set(file, "a", "22");
  });
  assert.equal(await database.get(outer, ""), 2);
});

function setUpLinks(disk) {
  const follow = defineQuery({
    name: "follow",
    async compute(context, path) {
      const next = await context.get(file, path);
      return next ? context.get(follow, next) : path;
    },
  });
  return { ...setUp({ disk, definitions: [follow] }), follow };
}

void test("a cycle shows its path, and is gone after an edit", async () => {
  const { database, follow } = setUpLinks({ start: "a", a: "b", b: "a", self: "self" });
  await assert.rejects(database.get(follow, "start"), {
    name: "CycleError",
    message: "Query cycle: follow('a') -> follow('b') -> follow('a')",
    path: ["a", "b", "a"].map((key) => ({ name: "follow", key })),
  });
  await assert.rejects(database.get(follow, "self"), { message: "Query cycle: follow('self') -> follow('self')" });
  database.set(file, "b", "");
  assert.equal(await database.get(follow, "start"), "b");
});

void test("a cycle across concurrent requests fails them all", async () => {
  const { database, follow } = setUpLinks({ a: "b", b: "c", c: "a" });
  const results = await Promise.allSettled(["a", "b", "c"].map((key) => database.get(follow, key)));
  for (const { reason } of results) {
    assert.ok(reason instanceof CycleError);
    assert.equal(reason.path.map(({ key }) => key).join(""), "abca");
  }
});

void test("a reversed dependency is no cycle", async () => {
  const { database, follow } = setUpLinks({ a: "b", b: "" });
  await database.get(follow, "a");
  database.set(file, "a", "");
  database.set(file, "b", "a");
  assert.equal(await database.get(follow, "b"), "a");
});
