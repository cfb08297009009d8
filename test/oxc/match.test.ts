// Real V8 coverage must point at the right nodes, for every way to write a function.

import assert from "node:assert/strict";
import { after, suite, test } from "node:test";
import { matchRanges, nodeAround } from "../../native/oxc/match.ts";
import { Parser } from "../../native/oxc/parser.ts";
import { nodePaths, runCovered } from "./coverage.ts";

const parser = new Parser(process.execPath);
after(() => parser.stop());

async function nodesOf(text: string) {
  const description = await parser.describe(text);
  assert.ok(description.kind === "tree", JSON.stringify(description));
  return description.nodes;
}

const cases: [title: string, text: string, executed: string[]][] = [
  ["declarations", "function a() {} function b() {} a();", ["a"]],
  ["expressions", "var a = function () {}, b = function named() {}, c = (function () {}); b(); c();", ["b", "c"]],
  ["a call at once", "(function () {})(); !async function now() {}();", ["(anonymous)", "now"]],
  ["arrows", "const a = x => x, b = (x) => (x), c = () => ({}), d = () => {}; a(); b(); c();", ["a", "b", "c"]],
  ["async arrows", "const a = async x => x, b = async (x) => { await x }, c = async () => 1; a(); b();", ["a", "b"]],
  ["arrows that share an end", "const a = x => y => z => 1; a()();", ["a", "a > (anonymous)"]],
  ["only the outer of them", "const a = x => function inner() {}; a();", ["a"]],
  [
    "a parenthesised body",
    "const a = () => (() => 1), b = () => (0, () => 1); a()(); b();",
    ["a", "a > (anonymous)", "b"],
  ],
  [
    "generators that are never resumed",
    "function* a() {} async function* b() {} function* c() {} a(); b();",
    ["a", "b"],
  ],
  [
    "object methods",
    "const o = { a() {}, async b() {}, *c() {}, async *d() {}, 'e f'() {}, 1() {}, g() {} }; o.a(); o.b(); o.c(); o.d(); o['e f'](); o[1]();",
    ["a", "b", "c", "d", "e_f", "1"],
  ],
  ["accessors", "const o = { get a() {}, set a(v) {}, get b() {}, set c(v) {} }; o.a; o.c = 1;", ["a", "c"]],
  ["a function in a computed key", "const o = { [(function key() { return 'k' })()]() {} };", ["key"]],
  ["a computed method", "const o = { [(function key() { return 'k' })()]() {} }; o.k();", ["key", "(anonymous)"]],
  [
    "static members",
    "class C { static a() {} static async *b() {} static get c() {} static /* d */ ['d']() {} static static() {} static e() {} } C.a(); C.b(); C.c; C.d(); C.static();",
    ["C.a", "C.b", "C.c", "C.(computed)", "C.static"],
  ],
  [
    "private members",
    "class C { #a() {} get #b() {} static #c() {} #d() {} run() { this.#a(); this.#b; C.#c(); } } new C().run();",
    ["C.#a", "C.#b", "C.#c", "C.run"],
  ],
  ["constructors", "class A { constructor() {} } class B { constructor() {} } new A();", ["A.constructor"]],
  [
    "derived classes",
    "class A { 'constructor'() {} } class B extends A {} class C extends B { x = 1; constructor() { super() } } new C();",
    ["A.constructor", "C.constructor"],
  ],
  ["default constructors", "class A {} class B extends A { x = 1 } new B(); new (class {})();", []],
  [
    "fields",
    "class C { a = () => 1; b = () => 2; static c = function () {}; #d = this.a() } new C(); C.c();",
    ["C.a", "C.c"],
  ],
  ["static blocks", "class C { static { function a() {} function b() {} a() } static x = 1; static {} }", ["a"]],
  ["default arguments", "function a(b = () => 1, c = () => 2) { b() } a();", ["a", "a > b"]],
  ["a default argument that throws", "function a(b = null.x) {} try { a() } catch {}", ["a"]],
  ["closures", "const make = () => ({ up: (n) => n + 1, down: (n) => n - 1 }); make().up(1);", ["make", "make > up"]],
  ["tagged templates", "function tag(_, f) { f() } tag`${function a() {}}${function b() {}}`;", ["tag", "a"]],
  ["prototypes", "function R() {} R.prototype.send = function () {}; new R().send();", ["R", "R.send"]],
  ["a hashbang", "#!/usr/bin/env node\nfunction a() {} function b() {} b();", ["b"]],
  [
    "a mark, CRLF and wide characters",
    `\uFEFF"${"😀é漢".repeat(12)}";\r\nfunction a() {}\r\nfunction 𐐀() {}\r\n𐐀();`,
    ["𐐀"],
  ],
];

for (const node of nodePaths) {
  suite(`coverage from ${node}`, () => {
    const runs = runCovered(
      cases.map(([, text]) => text),
      node,
    );
    for (const [index, [title, text, executed]] of cases.entries()) {
      test(title, async () => {
        const nodes = await nodesOf(text);
        assert.equal(runs[index].result, "{}");
        assert.deepEqual(
          matchRanges(nodes, runs[index].ranges)?.map((each) => nodes[each].name),
          ["(top level)", ...executed],
        );
      });
    }
  });
}

test("a function brings its ancestors", async () => {
  const nodes = await nodesOf("function z() {} function a() { function b() {} }");
  assert.deepEqual(matchRanges(nodes, [[31, 46]]), [0, 2, 3]);
});

test("a range that is no function's matches nothing", async () => {
  const nodes = await nodesOf("  function a() { return 1 }  ");
  for (const range of [
    [2, 26],
    [1, 27],
    [17, 27],
    [0, 29],
  ] as const)
    assert.equal(matchRanges(nodes, [range]), undefined);
});

test("a span belongs to the smallest function around it", async () => {
  const text = "class A { m() {} } function f() { class B { n() {} } }";
  const nodes = await nodesOf(text);
  const around = (part: string) => nodes[nodeAround(nodes, text.indexOf(part), text.indexOf(part) + part.length)].name;
  assert.deepEqual(["m() {}", "class A { m() {} }", "class B { n() {} }"].map(around), ["A.m", "(top level)", "f"]);
});
