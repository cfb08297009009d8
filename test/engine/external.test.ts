// Checks that what an executor reports becomes its dependencies, and that it saw what the database holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineExternal, execute, read } from "../../compiler-db/engine/index.ts";
import { file, length, setUp } from "./fixture.ts";

const tool = defineExternal({ name: "tool" });

function setUpTool(disk, executor = (path) => ({ value: disk[path], reads: [read(file, path, disk[path])] })) {
  const calls = [];
  const binding = execute(tool, async (path, context) => {
    calls.push(path);
    return executor(path, context);
  });
  return { ...setUp({ disk, definitions: [tool], bindings: [binding] }), calls };
}

void test("reported reads and context reads are both dependencies", async () => {
  const { database, calls } = setUpTool({ a: "1", b: "1", c: "1" }, async (_, context) => ({
    value: await context.get(file, "a"),
    reads: [read(length, "b")],
  }));
  await Promise.all([database.get(tool, ""), database.get(file, "c")]);
  for (const [path, text, expectedCalls] of [
    ["c", "2", 1],
    ["b", "2", 1],
    ["b", "22", 2],
    ["a", "2", 3],
  ]) {
    database.set(file, path, text);
    await database.get(tool, "");
    assert.equal(calls.length, expectedCalls);
  }
});

for (const [what, newer] of [
  ["a newer value", "newer"],
  ["that a file is gone", undefined],
]) {
  void test(`an executor that saw ${what} moves the revision`, async () => {
    const disk = { a: "old" };
    const { database, events, calls } = setUpTool(disk);
    await database.get(file, "a");
    const { revision } = database;
    disk.a = newer;
    assert.deepEqual(await database.read(async ({ get }) => [await get(file, "a"), await get(tool, "a")]), [
      newer,
      newer,
    ]);
    assert.deepEqual([database.revision, calls.length, events()], [revision + 1, 2, ["executed tool(a)"]]);
  });
}

void test("an executor that saw an older value runs again at the same revision", async () => {
  const sights = ["old", "new"];
  const { database, events } = setUpTool({ a: "new" }, (path) => {
    const seen = sights.shift();
    return { value: seen, reads: [read(file, path, seen)] };
  });
  const { revision } = database;
  assert.equal(await database.get(tool, "a"), "new");
  assert.deepEqual([database.revision, events()], [revision, ["executed tool(a)"]]);
});

void test("an input that never rests fails the request after five attempts", async () => {
  const disk = { a: "" };
  const { database, calls } = setUpTool(disk, (path) => {
    disk.a += "x";
    const reads = [read(file, path, disk.a)];
    disk.a += "x";
    return { value: 1, reads };
  });
  await assert.rejects(database.get(tool, "a"), { name: "UnstableReadError", message: /file\('a'\) kept changing/ });
  assert.deepEqual([calls.length, database.size], [5, 0]);
});

void test("an external query without an executor says so", async () => {
  await assert.rejects(setUp({ definitions: [tool] }).database.get(tool, ""), /tool has no executor/);
});
