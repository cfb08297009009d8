// `watch --check` and `--build`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { assertHas, testFile } from "../commands/project.ts";
import { checkout } from "../daemon/fixture.ts";
import { openGate } from "../watch/gate.ts";
import { openTerminal, whyNoTerminal as skip } from "../watch/terminal.ts";
import { startWatch } from "../watch/watching.ts";
import { openTypes, tsconfig } from "./project.ts";

const A = "a.test.js";
const base = {
  "tsconfig.json": tsconfig({ rootDir: "src", outDir: "dist" }, { include: ["src"] }),
  "src/a.ts": "export const a: number = 1;\n",
};
const idsIn = (events) => events.findLast(({ kind }) => kind === "types-end")?.diagnostics.map(({ id }) => id);

test("`--check` follows edits and new files, with no tests too", async (t) => {
  const project = openTypes(t, base);
  const watch = startWatch(t, project, ["--check"]);
  assert.deepEqual(idsIn(await watch.check({ ran: [] })), []);
  assert.deepEqual(idsIn(await watch.check({ edit: { "src/a.ts": ["1", `""`] } })), ["TS2322"]);
  project.edit({ "src/new/b.ts": "missing;" });
  assert.deepEqual(idsIn(await watch.until({ kind: "types-end" })), ["TS2322", "TS2304"]);
  assert.ok(!fs.existsSync(project.at("dist")));
});

test("tests do not wait for types", async (t) => {
  const gate = await openGate(t);
  // This compiler loads only once the gate opens.
  const waits = `require("node:child_process").execFileSync(process.execPath, ["-e", ${JSON.stringify(gate.code)}]);
module.exports = require(${JSON.stringify(path.join(checkout, "node_modules/typescript5"))});`;
  const project = openTypes(t, {
    ...base,
    [A]: testFile(),
    "node_modules/typescript/package.json": `{ "version": "5.9.0" }`,
    "node_modules/typescript/lib/typescript.js": waits,
  });
  const watch = startWatch(t, project, ["--check"]);
  const open = await gate.reached();
  assertHas((await watch.until({ kind: "round-end" })).at(-1), { ok: true, files: [{ path: A }] });
  open("");
  assert.deepEqual(idsIn(await watch.until({ kind: "idle" })), []);
  project.edit({ "node_modules/typescript/package.json": `{ "version": "4.0.0" }` });
  assertHas((await watch.until({ kind: "types-error" })).at(-1), {
    ok: false,
    error: { id: "unsupported-typescript" },
  });
});

test("`--build` keeps the outputs current, and runs the tests that import them", async (t) => {
  const project = openTypes(t, { ...base, [A]: testFile(`assert.equal(require("./dist/a.js").a, 1);`) });
  const watch = startWatch(t, project, ["--build"]);
  const wrote = (...written) => ({ build: { outputs: { written } } });
  await watch.play({
    "at first": { ran: [A], has: wrote("dist/a.js") },
    "an edit is one round": { edit: { "src/a.ts": ["1", "2"] }, failed: [A] },
    "a deleted output": { edit: { "dist/a.js": null }, failed: [A], has: wrote("dist/a.js") },
    "a new source": { edit: { "src/b.ts": "export {};" }, failed: [A], has: wrote("dist/b.js") },
  });
  await t.test("a type error holds no test back", async () => {
    const events = await watch.check({ edit: { "src/a.ts": "export const a: string = 1;" }, failed: [] });
    assert.deepEqual(idsIn(events), ["TS2322"]);
  });
});

test("the screen shows a type error beside the tests, until it is mended", { skip }, async (t) => {
  const project = openTypes(t, { ...base, [A]: testFile() });
  const { shows } = openTerminal(t, project, "watch --check");
  await shows(/Types +no errors/, /PASS +Tests passed/);
  project.edit({ "src/a.ts": ["1", `"1"`] });
  await shows(
    /src\/a\.ts:1:14: error TS2322.*\n> 1 \| export/,
    /Files +1 passed/,
    /Types +1 error/,
    /FAIL +Types failed/,
  );
  project.edit({ "src/a.ts": [`"1"`, "1"] });
  assert.doesNotMatch(await shows(/#3/, /Types +no errors/, /PASS/), /TS2322/);
});
