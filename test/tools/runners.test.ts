// The results of plain Vitest, Jest and Mocha, as the benchmarks see them.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { differencesBetween } from "../../tools/benchmark/agreement.ts";
import { runPlain } from "../../tools/benchmark/plain.ts";
import { Sandbox } from "../../tools/benchmark/sandbox.ts";
import { lyingClient, repository, writeProject } from "./project.ts";

function sandboxOf(t, script: string, files: Record<string, string>) {
  const folder = writeProject(t, { "package.json": JSON.stringify({ scripts: { test: script } }), ...files });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  return new Sandbox({ folder, cli: lyingClient, jobs: 1 });
}

const statuses = ({ files }) => files.map(({ path, status }) => `${path} ${status}`);

for (const [script, separator] of [
  ["vitest run --globals", " > "],
  ["jest", " "],
  ["mocha --no-warnings", " > "],
]) {
  test(`gives each file's result and cases: ${script}`, async (t) => {
    const sandbox = sandboxOf(t, script, {
      "test/a.test.js": `describe("a", () => {
        it("hidden", () => { if (/probe/i.test(process.env.NODE_OPTIONS + process.env.DEVER_PROBE)) throw new Error(); });
        it.skip("later", () => {});
      });`,
      "test/b.test.js": 'it("b", () => { throw new Error("no"); });',
    });
    const run = await runPlain(sandbox);
    assert.deepEqual(statuses(run), ["test/a.test.js passed", "test/b.test.js failed"], run.output);
    assert.deepEqual(run.files[0].cases, [
      { name: `a${separator}hidden`, status: "passed" },
      { name: `a${separator}later`, status: "skipped" },
    ]);
    const part = await runPlain(sandbox, { only: ["test/a.test.js"] });
    assert.deepEqual([run.ok, part.ok, statuses(part)], [false, true, ["test/a.test.js passed"]]);
  });
}

test("ends a runner that hangs, and runs the files that were left", async (t) => {
  const sandbox = sandboxOf(t, "mocha", {
    "test/a.js": 'it("a", () => { for (;;); });',
    "test/b.js": 'it("b", () => {});',
  });
  const run = await runPlain(sandbox, { only: ["test/a.js", "test/b.js"], limitMs: 2000 });
  assert.deepEqual(statuses(run), ["test/a.js hung", "test/b.js passed"]);
});

for (const [script, uses] of [
  ["vitest --globals", 'import "./used.js";'],
  ["jest", 'require("./used.js");'],
]) {
  test(`lets the runner choose the files related to one: ${script}`, async (t) => {
    const passes = 'it("x", () => {});';
    const sandbox = sandboxOf(t, script, { "used.js": "", "a.test.js": uses + passes, "b.test.js": passes });
    const run = await runPlain(sandbox, { selection: { kind: "related", path: "used.js" } });
    assert.deepEqual(statuses(run), ["a.test.js passed"], run.output);
    assert.ok(run.runnerMs > 0 && run.runnerMs < run.durationMs);
  });
}

test("a case that is lost, or has another status, is a difference", () => {
  const run = (...cases) => ({ ok: true, runners: ["jest"], files: [{ path: "a", status: "passed", cases }] });
  const [passed, skipped] = ["passed", "skipped"].map((status) => ({ name: "x", status }));
  assert.deepEqual(differencesBetween(run(passed), run(passed)), []);
  assert.deepEqual(differencesBetween(run(skipped), run(passed, passed)), [
    'a: "x" passed: 0 in Dever, 2 plainly',
    'a: "x" skipped: 1 in Dever, 0 plainly',
  ]);
});
