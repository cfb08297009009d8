// Which nodes an edit changes, and which texts cannot be described function by function.

import assert from "node:assert/strict";
import { after, suite, test } from "node:test";
import { Parser } from "../../native/oxc/parser.ts";

const parser = new Parser(process.execPath);
after(() => parser.stop());

async function treeOf(text: string) {
  const description = await parser.describe(text);
  assert.ok(description.kind === "tree", JSON.stringify(description));
  assert.equal(new Set(description.nodes.map((node) => node.id)).size, description.nodes.length);
  return description;
}

const top = "(top level)";

/** `changed` names the nodes of `before` whose id is gone or has another digest. */
function checkEdits(title: string, cases: Record<string, [before: string, after: string, changed: string[]]>) {
  suite(title, () => {
    for (const [name, [before, edited, changed]] of Object.entries(cases)) {
      test(name, async () => {
        const [old, current] = [await treeOf(before), await treeOf(edited)];
        const digests = new Map(current.nodes.map((node) => [node.id, node.digest]));
        const stale = old.nodes.filter((node) => digests.get(node.id) !== node.digest);
        assert.deepEqual(
          stale.map((node) => node.name),
          changed,
        );
        if (changed.length > 0) assert.notEqual(old.whole, current.whole);
      });
    }
  });
}

suite("spelling counts for nothing", () => {
  const cases: Record<string, [string, string]> = {
    "comments and layout": ["function f(a){return a+1}", "/** doc */\nfunction f(a) {\n  return (a + 1); // one\n};\n"],
    literals: [`x = ['a', 16, 1000, 1n, \`a\`]`, `x = ["\\x61", 0x10, 1_000, 0x1n, \`\\x61\`,]`],
    keys: ["x = { a: a, 1: b }", "x = { a, '1': b }"],
    directives: ["'use strict'", '"use strict";'],
    "line breaks": [
      "x = `a\nb` + t`a\nb`;\nexports.f = () => 'a\\\nb'",
      "x = `a\r\nb` + t`a\r\nb`;\r\nexports.f = () => 'a\\\r\nb'",
    ],
    "a byte order mark": ["'use strict'; exports.f = () => 1", "\uFEFF'use strict'; exports.f = () => 1"],
    "a mark before an export": ["export const f = () => 1", "\uFEFFexport const f = () => 1"],
    "a hashbang": ["f()", "#!/usr/bin/env node\nf()"],
  };
  for (const [name, [one, other]] of Object.entries(cases)) {
    test(name, async () => {
      const digests = async (text: string) => {
        const { whole, nodes } = await treeOf(text);
        return [whole, nodes.map((node) => [node.id, node.digest])];
      };
      assert.deepEqual(await digests(one), await digests(other));
    });
  }
});

checkEdits("spelling that has a meaning", {
  "raw text of a tagged template": ["t`a`", "t`\\x61`", [top]],
  "a regular expression": ["x = /a/", "x = /\\x61/", [top]],
  "its flags": ["x = /a/", "x = /a/g", [top]],
  "a directive in parentheses": ["'use strict'", "('use strict')", [top]],
  "a directive with an escape": ["'use strict'", "'use\\x20strict'", [top]],
  "a function before a directive": ["'use strict'; f()", "function g() {} 'use strict'; f()", [top]],
  "the end of an optional chain": ["a?.b.c", "(a?.b).c", [top]],
  "a parenthesised target": ["f = () => 1", "(f) = () => 1", [top]],
  "a parenthesised target in a pattern": ["[f = class {}] = []", "[(f) = class {}] = []", [top]],
  "__proto__ as a shorthand": ["x = { __proto__ }", "x = { __proto__: __proto__ }", [top]],
  "__proto__ as a computed key": ["x = { '__proto__': a }", "x = { ['__proto__']: a }", [top]],
  "a private name": ["class A { #a }", "class A { '#a' }", [top]],
  "a number and a bigint": ["x = 1", "x = 1n", [top]],
  "a number and a string": ["x = 1", "x = '1'", [top]],
  "lone surrogates": ["x = '\\ud800'", "x = '\\ud801'", [top]],
  "lone surrogates in a template": ["x = `\\ud800`", "x = `\\ufffd`", [top]],
  "a mark inside a string": ["x = 'a'", "x = '\uFEFFa'", [top]],
  "a hole in an array": ["x = [,]", "x = []", [top]],
  "import attributes": ["import a from 'a' with { type: 'json' }", "import a from 'a'", [top]],
  "code after an HTML comment": ["x = 1 <!-- `\nx = 2 // `", "x = 1 <!-- `\nx = 3 // `", [top]],
});

checkEdits("what shows without a call", {
  "a body does not": ["x = { f() { return 1 }, g() {} }", "x = { f() { return 2 }, g() {} }", ["f"]],
  "nor a default's value": ["x = function f(a = 1) {}", "x = function f(b = 2, c) {}", ["x"]],
  length: ["x = (a) => 1", "x = (a = 1) => 1", [top, "x"]],
  name: ["x = function a() {}", "x = function b() {}", [top, "x"]],
  async: ["x = () => 1", "x = async () => 1", [top, "x"]],
  generator: ["x = function () {}", "x = function* () {}", [top, "x"]],
  method: ["x = { f() {} }", "x = { f: function () {} }", [top, "f"]],
  accessor: ["x = { f() {} }", "x = { get f() {} }", [top, "f"]],
  static: ["class A { f() {} }", "class A { static f() {} }", [top]],
  strictness: ["x = function () {}", "x = function () { 'use strict' }", [top, "x"]],
  "a constructor's length": ["class A { constructor() {} }", "class A { constructor(a) {} }", [top, "A.constructor"]],
  "a computed key": ["class A { [a]() {} }", "class A { [b]() {} }", [top]],
  "a field": ["class A { a = 1; f() {} }", "class A { a = 2; f() {} }", [top]],
  "a static block": ["class A { static { a } }", "class A { static { b } }", [top]],
  "a function in a field": ["class A { f = () => 1 }", "class A { f = () => 2 }", ["A.f"]],
  "two callbacks swap": ["g(() => 1, () => 2)", "g(() => 2, () => 1)", ["(anonymous)", "(anonymous)"]],
  "two keys that read alike swap": [
    "x = { 'a b'() { 1 }, 'a/b'() { 2 } }",
    "x = { 'a/b'() { 1 }, 'a b'() { 2 } }",
    [top],
  ],
  "a CommonJS export in code that never runs": ["function f() {}", "function f() { exports.a = 1 }", [top, "f"]],
  "a re-export there": [
    "function f() { module.exports = require('a') }",
    "function f() { module.exports = require('b') }",
    [top, "f"],
  ],
  "code that only one format accepts": ["function f() {}", "function f() { return 010 }", [top, "f"]],
});

const used = "function f() { return g } exports.f = f;";
checkEdits("private functions", {
  "a new one": [used, `function h() {} ${used} const i = () => 1;`, []],
  "a new one inside a function": ["function f() { return 1 }", "function f() { function h() {} return 1 }", []],
  "a new one with the name of a property": ["a.h({ h: 1 })", "a.h({ h: 1 }); function h() {}", []],
  "a removed one": [`function h() {} ${used}`, used, ["h"]],
  "a moved one": [`function g() {} ${used}`, `${used} function g() {}`, []],
  "one that hides a global": [used, `${used} function g() {}`, ["f"]],
  "one that hides an outer one": [
    "function g() {} function f() { return () => g }",
    "function g() {} function f() { function g() {} return () => g }",
    ["f > (anonymous)"],
  ],
  "one used in a shorthand": ["x = { g }", "x = { g }; function g() {}", [top]],
  "one used in a field": ["class A { a = g }", "class A { a = g }; function g() {}", [top]],
  "its header": [`${used} function g() {}`, `${used} function g(a) {}`, ["f", "g"]],
  "an outer one that a default parameter sees": [
    "function g() {} function f(a = g) { function g() {} }",
    "function g(b) {} function f(a = g) { function g() {} }",
    ["g", "f"],
  ],
  "a const that moves past its use": ["const g = () => 1; g();", "g(); const g = () => 1;", [top]],
  "a const that moves past a function": [
    `const g = () => 1; ${used}`,
    "function f() { return g } const g = () => 1; exports.f = f;",
    [],
  ],
  "a second of one name": ["function g() { 1 } g()", "function g() { 1 } function g() { 2 } g()", [top, "g"]],
  "two of one name swap": [
    "function g() { 1 } function g() { 2 }",
    "function g() { 2 } function g() { 1 }",
    ["g", "g"],
  ],
  "one named as a parameter": [
    "function f(a) { return arguments[0] }",
    "function f(a) { function a() {} return arguments[0] }",
    ["f"],
  ],
  "one named as a var": ["var g", "var g; function g() {}", [top]],
  "one named exports": ["this.a = 1", "this.a = 1; function exports() {}", [top]],
  "one in a block": ["{}", "{ function g() {} }", [top]],
  "one that stops a block's from leaving it": ["{ function g() {} }", "{ function g() {} } const g = () => 1", [top]],
});

checkEdits("exported functions", {
  "a move": [
    "export function a() {} export const b = () => 1;",
    "export const b = () => 1; export function a() {}",
    [],
  ],
  "a new one": ["export function a() {}", "export function a() {} export function b() {}", [top]],
  "no longer exported": ["export {}; export function a() {}", "export {}; function a() {}", [top]],
  "a const that moves past a statement": [
    "export const a = () => 1; run();",
    "run(); export const a = () => 1;",
    [top],
  ],
  "a header behind an export list": ["function a() {} export { a }", "function a(b) {} export { a }", [top, "a"]],
  "a default's body": ["export default function () { 1 }", "export default function () { 2 }", ["(anonymous)"]],
});

suite("fallbacks", () => {
  const cases: Record<string, [text: string, kind: string, cause: RegExp]> = {
    "direct eval": ["\nfunction f() { (eval)('a') }", "whole", /direct eval on line 2/],
    with: ["with (a) {}", "whole", /with statement/],
    asm: ["function f() { 'use asm' }", "whole", /use asm/],
    "a syntax error": ["a;\r\n'😀' + ;", "opaque", /line 2, column 8/],
    "an early error": ["export function f() {\n  let x; let x;\n}", "opaque", /line 2, column 14/],
    "a bad regular expression": ["function f() {\n  /(/\n}", "opaque", /line 2, column \d/],
    "an export of nothing": ["export { a }", "opaque", /line 1, column 10/],
    types: ["let a: number", "opaque", /syntax error/],
    "await in either format": ["await (a).b", "opaque", /await/],
    "a lone surrogate": ["x = '\ud800'", "opaque", /Unicode/],
    size: [" ".repeat(6 * 1024 * 1024), "opaque", /5 MB/],
    "deep parentheses": [`${"(".repeat(10_000)}a${")".repeat(10_000)}`, "opaque", /too deeply/],
    "a long chain": [`a${".b".repeat(2000)}`, "opaque", /too deeply/],
    "a chain that only oxc finds too long": [`a${".b".repeat(1_000_000)}`, "opaque", /too deeply|parser failed/],
  };
  for (const [name, [text, kind, cause]] of Object.entries(cases)) {
    test(name, async () => {
      const description = await parser.describe(text);
      assert.equal(description.kind, kind);
      assert.match("cause" in description ? description.cause : "", cause);
      await treeOf("");
    });
  }
});

test("whole follows what only eval can see", async () => {
  const [one, other] = ["const g = () => 1; eval('g');", "eval('g'); const g = () => 1;"];
  assert.notDeepEqual(await parser.describe(one), await parser.describe(other));
});

test("a node has its lines, and a digest of its exact text", async () => {
  const text = "\r\nfunction f() {\r\n  return () => 1;\r\n}\r\n";
  const { nodes } = await treeOf(text);
  assert.deepEqual(
    nodes.map(({ line, endLine, parent }) => [line, endLine, parent]),
    [
      [1, 4, -1],
      [2, 4, 0],
      [3, 3, 1],
    ],
  );
  const commented = await treeOf(text.replace("return", "/* one */ return"));
  assert.deepEqual(
    nodes.map((node, index) => node.textDigest === commented.nodes[index].textDigest),
    [false, false, true],
  );
});
