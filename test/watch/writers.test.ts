// Whose change it is, when a file changes during a round: a person's or the suite's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { manifest, openProject, testFile } from "../commands/project.ts";
import { openGate } from "./gate.ts";
import { startWatch } from "./watching.ts";

const A = "a.test.js";
const withStep = { "package.json": manifest({ pretest: "node step.js", test: "node --test" }) };
const moduleOf = (value) => `module.exports = ${value};`;
const kinds = (events, wanted) => events.filter(({ kind }) => kind === wanted);

for (const [what, name, textOf, filesFor] of [
  ["code", "n.js", moduleOf, (waits) => ({ [A]: testFile(`const n = require("./n.js"); ${waits}`) })],
  ["data", "n.json", String, (waits) => ({ [A]: testFile(`const n = +fs.readFileSync("n.json"); ${waits}`) })],
  [
    "a step's source",
    "n.js",
    moduleOf,
    (waits) => ({
      ...withStep,
      [A]: testFile(),
      "step.js": `const assert = require("node:assert"), n = require("./n.js"); (async () => { ${waits} })();`,
    }),
  ],
] as const) {
  test(`the last of many saves of ${what}, each during a round, has its round`, async (t) => {
    const gate = await openGate(t);
    const project = openProject(t, { [name]: textOf(0), ...filesFor(`if (n) await ${gate.code}; assert.ok(n < 8);`) });
    const watch = startWatch(t, project);
    await watch.check({ ran: [A] });
    const idle = watch.until({ kind: "idle" });
    let release;
    for (let n = 1; n <= 8; n += 1) {
      project.edit({ [name]: textOf(n) });
      release?.();
      release = await Promise.race([gate.reached(), idle.then(() => assert.fail(`save ${n} had no round`))]);
    }
    release();
    assert.equal(kinds(await idle, "round-end").at(-1).ok, false);
  });
}

test("what a step builds cuts no round short, and starts none where a folder's .gitignore names it", async (t) => {
  const project = openProject(t, {
    ...withStep,
    "lib/.gitignore": "built\n",
    "lib/source.js": moduleOf(1),
    // A compiler is busy for a while between clearing its folder and filling it.
    "step.js": `const fs = require("node:fs");
fs.rmSync("lib/built", { recursive: true, force: true });
setTimeout(() => fs.cpSync("lib/source.js", "lib/built/out.js"), 400);`,
    [A]: testFile(`assert.equal(require("./lib/built/out.js"), 1);`),
  });
  await startWatch(t, project).play({
    "at first": { ran: [A] },
    "a save": { edit: { "lib/source.js": moduleOf(2) }, failed: [A] },
  });
});

test("a step's many files have one note, and start no round after it", async (t) => {
  const project = openProject(t, {
    ...withStep,
    "step.js": `for (const name of "abcde") require("node:fs").writeFileSync(name + ".log", String(Math.random()));`,
    [A]: testFile(),
  });
  const watch = startWatch(t, project);
  const notes = kinds(await watch.check({ rounds: 2 }), "waiting");
  assert.ok(notes.length > 0 && notes.length < 5);
  assert.match(notes[0].message, /changed during several rounds/);
  await watch.check({ edit: { [A]: testFile("1;") }, ran: [A] });
});

test("what the rounds of one watch write starts none in another", async (t) => {
  const project = openProject(t, {
    ...withStep,
    "step.js": `require("node:fs").writeFileSync("stamp.txt", String(Math.random()));`,
    [A]: testFile(),
  });
  const first = startWatch(t, project);
  await first.check({ rounds: 2 });
  await startWatch(t, project).check({ rounds: 2 });
  project.edit({ [A]: testFile("1;") });
  assert.deepEqual((await first.until({ kind: "round-start" })).at(-1).changed, [A]);
});
