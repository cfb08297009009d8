// Checks deep chains and wide graphs. The timings are printed, since a shared machine cannot assert them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defineQuery } from "../../compiler-db/engine/index.ts";
import { file, length, openStore, setUp } from "./fixture.ts";

const DEPTH = 10_000;
const range = (count) => Array.from({ length: count }, (_, index) => index);
const executions = (events) => events().filter((event) => event.startsWith("executed")).length;
const chain = defineQuery({
  name: "chain",
  compute: (context, depth) => (depth === 1 ? context.get(length, "a") : context.get(chain, depth - 1)),
});

void test("a chain 10,000 deep is computed, verified, loaded, listed and failed", async (t) => {
  const { database, events } = setUp({ disk: { a: "1" }, definitions: [chain], store: openStore(t) });
  assert.deepEqual([await database.get(chain, DEPTH), executions(events)], [1, DEPTH + 1]);
  database.set(file, "a", "2");
  assert.deepEqual([await database.get(chain, DEPTH), executions(events)], [1, 1]);
  database.forget();
  assert.deepEqual([await database.get(chain, DEPTH), executions(events)], [1, 1]);
  assert.equal(database.memos().at(-1).key, DEPTH);
  database.set(file, "a", undefined);
  await assert.rejects(database.get(chain, DEPTH), TypeError);
});

void test("every link of a deep chain can be requested at once, in either order", async () => {
  for (const depths of [range(DEPTH), range(DEPTH).reverse()]) {
    const { database, events } = setUp({ disk: { a: "1" }, definitions: [chain] });
    await database.read((context) => Promise.all(depths.map((depth) => context.get(chain, depth + 1))));
    assert.equal(executions(events), DEPTH + 1);
  }
});

void test("a deep chain is cancelled", async () => {
  const controller = new AbortController();
  const endless = defineQuery({
    name: "endless",
    compute: (context, depth) => (depth === DEPTH ? controller.abort() : context.get(endless, depth + 1)),
  });
  const { database } = setUp({ definitions: [endless] });
  await assert.rejects(database.get(endless, 0, { signal: controller.signal }), { name: "AbortError" });
  assert.equal(database.size, 0);
});

for (const [memoCount, width] of [
  [1, 5000],
  [200, 300],
]) {
  void test(`${memoCount} × ${width} dependencies are verified without executing`, async (t) => {
    const paths = range(width).map((index) => `src/module-${index}.ts`);
    const wide = defineQuery({
      name: "wide",
      compute: async (context) => (await Promise.all(paths.map((path) => context.get(length, path)))).length,
    });
    const disk = Object.fromEntries(paths.map((path) => [path, "1"]));
    const { database, events } = setUp({ disk, definitions: [wide], store: openStore(t) });
    const measure = async (label) => {
      const startedAtMs = performance.now();
      await Promise.all(range(memoCount).map((index) => database.get(wide, index)));
      t.diagnostic(`${label}: ${Math.round(performance.now() - startedAtMs)} ms`);
      return executions(events);
    };
    assert.equal(await measure("compute"), memoCount + width);
    database.forget();
    assert.equal(await measure("load and verify"), 0);
    database.set(file, paths.at(-1), "2");
    assert.equal(await measure("verify after an edit"), 1);
  });
}
