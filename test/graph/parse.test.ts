// What is found in a file's text, and when that is admitted to be incomplete.

import assert from "node:assert/strict";
import { test } from "node:test";
import { content } from "../../compiler-db/queries/disk.ts";
import { parse } from "../../compiler-db/queries/imports.ts";
import { openProject } from "./project.ts";

const cases: [file: string, text: string, imports: string[], unbounded?: RegExp][] = [
  [
    "a.js",
    "import a from 'a'; import 'b'; export * from 'c'; export { d } from 'd'; import 'a'",
    ["static a", "static b", "static c", "static d"],
  ],
  ["a.js", "await import('a'); import(`b`); import.meta.resolve('c')", ["dynamic a", "dynamic b", "dynamic c"]],
  ["a.js", "require('a'); require.resolve('b'); module.require('c'); return", ["require a", "require b", "require c"]],
  ["a.js", "require.main === module; typeof require; delete require.cache[a]; x = { require: y.require }", []],
  ["a.js", "// require('a')\nx = \"import 'b'\"; y = <a href={require('c')} />", ["require c"]],
  [
    "a.mjs",
    "import { createRequire } from 'module'; const require = createRequire(import.meta.url); require('a')",
    ["static module", "require a"],
  ],
  [
    "a.ts",
    "import type A from 'a'; import { type B } from 'b'; export type * from 'c'; let d: import('d').D = <D>e",
    ["static type a", "static b", "static type c", "static type d"],
  ],
  ["a.cts", "import a = require('a'); import type b = require('b'); export = a", ["require a", "require type b"]],
  ["a.tsx", "import A from 'a'; const b: B = <A />", ["static a"]],
  ["a.d.ts", "import 'a'; export const b: number", ["static a"]],
  ["a.js", "jest.requireActual('a'); vi.mock(import('b'))", ["require a", "dynamic b"]],
  ["script", "\uFEFF#!/usr/bin/env node\nrequire('a')", ["require a"]],
  ["a.json", "{", []],
  ["a.css", "a { color: red }", []],
  ["a.css", "@import './b.css';", [], /styles/],
  ["a.vue", "<script>import 'a'</script>", [], /\.vue/],
  ["a.js", "import 'a'; import(`./${b}.js`)", ["static a"], /computes/],
  ["a.js", "require('./' + a)", [], /computes/],
  ["a.js", "names.map(require)", [], /uses require/],
  ["a.js", "load({ require })", [], /uses require/],
  ["a.js", "const load = module.require", [], /uses require/],
  ["a.js", "require.main.require('a')", [], /require\.main\.require/],
  ["a.js", "require.resolve('a', { paths })", ["require a"], /another folder/],
  ["a.js", "const load = createRequire(import.meta.url)", [], /createRequire/],
  ["a.js", "const require = m.createRequire(elsewhere)", [], /uses require/],
  ["a.js", "import { createRequire as make } from 'module'", ["static module"], /createRequire/],
  ["a.js", "import.meta.glob('./*.js')", [], /glob/],
  ["a.js", "eval(a)", [], /eval/],
  ["a.js", "import {", [], /syntax error/],
  ["a.js", " ".repeat(6 * 2 ** 20), [], /5 MB/],
];

for (const [file, text, imports, unbounded] of cases) {
  test(`${file}: ${JSON.stringify(text.slice(0, 70))}`, async (context) => {
    const parsed = await openProject(context, { [file]: text }).database.get(parse, file);
    assert.deepEqual(
      parsed.imports.map((each) => `${each.kind} ${each.typeOnly ? "type " : ""}${each.specifier}`),
      imports,
    );
    assert.match(parsed.unbounded ?? "", unbounded ?? /^$/);
  });
}

test("a syntax error is reported with its place, until it is mended", async (context) => {
  const { database, edit } = openProject(context, { "a.ts": "\r\nlet a = '😀' + ;" });
  assert.deepEqual(await database.diagnostics(parse, "a.ts"), [
    {
      id: "syntax-error",
      severity: "error",
      args: { problem: "Unexpected token" },
      message: "Unexpected token",
      span: { path: "a.ts", line: 2, column: 16, endLine: 2, endColumn: 17 },
      related: [],
    },
  ]);
  edit({ "a.ts": "let a = 1;" });
  assert.deepEqual(await database.diagnostics(parse, "a.ts"), []);
});

test("a file that kills the parser is unbounded, and the next one is read", async (context) => {
  const { database } = openProject(context, {
    "a.js": `${"(".repeat(200_000)}a${")".repeat(200_000)}`,
    "b.js": "import 'c'",
  });
  const [a, b] = await Promise.all([database.get(parse, "a.js"), database.get(parse, "b.js")]);
  assert.match(a.unbounded ?? "", /the parser failed|too deeply/);
  assert.equal(b.imports.length, 1);
});

test("a text that moved after the database saw it is not stored under the old digest", async (context) => {
  const { database, edit, write } = openProject(context, { "a.js": "import 'old'" });
  await database.get(content, "a.js");
  write({ "a.js": "import 'new'" });
  assert.equal((await database.get(parse, "a.js")).imports[0].specifier, "new");
  edit({ "a.js": "import 'old'" });
  assert.equal((await database.get(parse, "a.js")).imports[0].specifier, "old");
});
