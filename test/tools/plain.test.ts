// The plain runner's result for each file, as the benchmarks see it.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { runPlain } from "../../tools/benchmark/plain.ts";
import { Sandbox } from "../../tools/benchmark/sandbox.ts";
import { lyingClient, repository, writeProject } from "./project.ts";

function sandboxOf(t: TestContext, script: string, files: Record<string, string>, jobs?: number) {
  const folder = writeProject(t, { "package.json": JSON.stringify({ scripts: { test: script } }), ...files });
  return new Sandbox({ folder, cli: lyingClient, jobs });
}

const statuses = ({ files }: Awaited<ReturnType<typeof runPlain>>) =>
  Object.fromEntries(files.map(({ path, status }) => [path, status]));

test("gives a failure to the file that ran it, and hides the probe from tests", async (t) => {
  const sandbox = sandboxOf(t, "node --test *.test.js", {
    "helper.js": 'require("node:test")("shared", () => { throw new Error("no"); });',
    "helped.test.js": 'require("./helper.js");',
    "broken.test.js": "(",
    "todo.test.js": 'require("node:test").todo("later", () => { throw new Error("no"); });',
    "clean.test.js": 'if (/probe/i.test(process.env.NODE_OPTIONS + process.env.DEVER_PROBE)) throw new Error("seen");',
  });
  assert.deepEqual(statuses(await runPlain(sandbox)), {
    "broken.test.js": "failed",
    "clean.test.js": "passed",
    "helped.test.js": "failed",
    "todo.test.js": "passed",
  });
  assert.deepEqual(statuses(await runPlain(sandbox, { only: ["todo.test.js"] })), { "todo.test.js": "passed" });
});

test("ends a file that hangs, and gives up after too many", async (t) => {
  const sandbox = sandboxOf(t, "node --test", { "a.test.js": "for (;;);", "b.test.js": "for (;;);" }, 1);
  assert.deepEqual(statuses(await runPlain(sandbox, { limitMs: 100, mostHangs: 1 })), { "a.test.js": "hung" });
});

for (const [name, runner] of Object.entries({ node: "node", tsx: `"${repository}/node_modules/.bin/tsx"` })) {
  test(`runs as many files at once as asked, over the script's own flag: ${name}`, async (t) => {
    // Neither file can end until the other has started.
    const meet = (mine: string, other: string) =>
      `const fs = require("node:fs"); fs.writeFileSync("${mine}", ""); while (!fs.existsSync("${other}"));`;
    const files = { "a.test.js": meet("a", "b"), "b.test.js": meet("b", "a") };
    const sandbox = sandboxOf(t, `${runner} --test --test-concurrency=1 a.test.js b.test.js`, files, 2);
    const run = await runPlain(sandbox, { limitMs: 30_000 });
    assert.deepEqual(statuses(run), { "a.test.js": "passed", "b.test.js": "passed" });
  });
}
