// Diagnostic tests, as `dever-client/test` offers them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createCompiler } from "dever-client/test";
import { mismatchOf } from "../../native/library/expected.ts";
import { openTypes, tsconfig } from "./project.ts";

const wrong = `export const n: number = "one";\n`;
const expected = { id: "TS2322", span: { path: "main.ts", line: 1, column: 14, endColumn: 15 } };

test("a diagnostic that is expected must come, and no other", async () => {
  const compiler = createCompiler();
  await compiler.expect(wrong, [expected]);
  await assert.rejects(compiler.expect("export {};", [expected]), {
    name: "AssertionError",
    message: /missing: +TS2322/,
  });
  await assert.rejects(compiler.expect(wrong, []), /unexpected: TS2322 at .*"column":14.*not assignable/);
});

test("the sources get the project's TypeScript, its packages and what is mounted", async (t) => {
  const files = {
    "src/id.ts": "export const id = (n: number) => n;",
    "node_modules/pad/index.d.ts": "export const pad: number;",
  };
  const { root } = openTypes(t, files, "typescript5");
  const compiler = createCompiler({ cwd: root, mount: { app: "src" } });
  const sources = {
    // TypeScript 7 has no such option.
    "tsconfig.json": tsconfig({ downlevelIteration: true, module: "esnext", moduleResolution: "node10" }),
    "main.ts": `import { id } from "./app/id";\nimport { pad } from "pad";\nid("" + pad);\n`,
  };
  await compiler.expect(sources, [{ id: "TS2345", span: { line: 3 } }]);
  for (const path of ["../out.ts", "app/id.ts"]) await assert.rejects(compiler.diagnostics({ [path]: "" }), RangeError);
});

test("each field that is given is compared", () => {
  const span = { path: "a.ts", line: 1, column: 2, endLine: 1, endColumn: 3 };
  const found = { id: "own", severity: "error", args: { name: "x" }, message: "No x.", span, related: [] };
  const loose = { id: "own", args: { name: "x" }, span: { line: 1 } };
  const fits = (change) => mismatchOf([found], [{ ...loose, ...change }]) === undefined;
  assert.deepEqual(
    [{}, { span }, { message: "No x." }, { message: /x/ }].filter((each) => !fits(each)),
    [],
  );
  const others = [
    { id: "other" },
    { args: undefined },
    { args: { name: "y" } },
    { span: null },
    { span: { line: 1, column: 9 } },
  ];
  assert.deepEqual([...others, { severity: "note" }, { message: "No" }, { message: /y/ }].filter(fits), []);

  const second = { ...found, span: { ...span, column: 9 } };
  assert.equal(mismatchOf([found, second], [loose, { ...loose, span }]), undefined);
  assert.match(mismatchOf([found], [loose, loose]), /missing/);
});
