// The edits that the safety benchmark draws.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chooseEdits } from "../../tools/edits/choose.ts";
import { findTargets } from "../../tools/edits/targets.ts";
import { writeProject } from "./project.ts";

test("edits what the tests reach, and never a link or a package", async (t) => {
  const root = writeProject(t, {
    "test/a.test.js": 'import "./helper.js"; import "package"; import "../link.js"; read("data", "rates.csv");',
    "test/helper.js": 'require("../src");',
    "src/index.js": "",
    "src/unused.js": "",
    "data/rates.csv": "a,1",
    "node_modules/package/index.js": "",
  });
  symlinkSync(join(writeProject(t, { "outside.js": "" }), "outside.js"), join(root, "link.js"));
  const targets = await findTargets(root, ["test/a.test.js"]);
  assert.deepEqual(
    targets.map(({ path, role }) => `${path} ${role}`),
    ["data/rates.csv data", "src/index.js source", "test/helper.js helper"],
  );
});

const text = "/* é😀 */ export function f(a = 1) { if (a < 2) Math.abs(a); }";
const targets = [
  { path: "a.js", role: "source", text },
  { path: "a.csv", role: "data", text: "7" },
] as const;

test("makes each kind of edit in its place", () => {
  const edits = chooseEdits(targets, 100, 1);
  const expected = {
    throw: '{ throw new Error("planted"); if',
    "branch-throw": 'if (a < 2) { throw new Error("planted"); }',
    constant: "a < 3",
    operator: "a >= 2",
    condition: "if (!(a < 2))",
    default: "f(a = 2)",
    parameter: "f(a = 1, plantedParameter)",
    "removed-statement": "if (a < 2) ; }",
    "removed-export": "*/ function f",
    "added-export": "export const plantedExport",
    "hidden-global": "function Math()",
    "private-function": "function plantedPrivately",
    comment: "// A planted comment.",
    data: '{"a.csv":"8"}',
    "deleted-file": '{"a.js":null}',
    "renamed-file": '{"a.csv":null,"a-renamed.csv":"7"}',
  };
  for (const [kind, part] of Object.entries(expected)) {
    const made = edits
      .filter((edit) => edit.kind === kind)
      .map(({ changes }) => changes["a.js"] ?? JSON.stringify(changes));
    assert.ok(
      made.some((text) => text.includes(part)),
      `${kind}: ${made.join("\n")}`,
    );
  }
});

test("the seed decides the edits", () => {
  assert.deepEqual(chooseEdits(targets, 8, 5), chooseEdits(targets, 8, 5));
  assert.notDeepEqual(chooseEdits(targets, 8, 5), chooseEdits(targets, 8, 6));
});

test("changes no host, port or URL", () => {
  const lines = ['connect("localhost");', 'get("http://127.0.0.1/");', "listen({ port: 0 });", 'listen("::1");'];
  const edits = chooseEdits(
    [
      { path: "a.js", role: "helper", text: lines.join("\n") },
      { path: "a.json", role: "data", text: '{ "server": "127.0.0.1" }' },
    ],
    100,
    1,
  );
  assert.deepEqual(
    new Set(edits.map(({ kind }) => kind)),
    new Set(["deleted-file", "renamed-file", "private-function"]),
  );
});
