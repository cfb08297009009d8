// Checks that equal values share bytes, different ones do not, and all come back.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { decode, digestBytes, digestOf, encode } from "../../compiler-db/engine/canonical.ts";

const hex = (value) => Buffer.from(encode(value)).toString("hex");

void test("objects are MessagePack maps with keys in code unit order", () => {
  assert.equal(hex({ a: 4, 9: 2, B: 3, 10: 1 }), "84a2313001a13902a14203a16104");
});

void test("digests are SHA-256", () => {
  assert.equal(digestBytes("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  assert.equal(digestBytes("é"), digestBytes(Buffer.of(0xc3, 0xa9)));
  assert.equal(digestOf(1), digestBytes(Buffer.of(1)));
  assert.notEqual(digestBytes("\ud800"), digestBytes("\ufffd"));
});

void test("equal values have equal bytes", () => {
  const otherNaN = new Float64Array(new BigUint64Array([0x7ff8000000000123n]).buffer)[0];
  for (const [left, right] of [
    [{ a: undefined }, {}],
    [Object.assign(Object.create(null), { a: 1 }), { a: 1 }],
    [NaN, otherNaN],
    [Uint8Array.of(1), Buffer.of(1)],
    [new Set([1, "a"]), new Set(["a", 1])],
    [new Map(Object.entries({ a: 1, b: 2 })), new Map(Object.entries({ b: 2, a: 1 }))],
  ]) {
    assert.equal(hex(left), hex(right));
  }
});

void test("values that msgpackr confuses stay apart and come back", () => {
  const values = [
    [0, -0, 0n, NaN, Infinity, 2 ** 53, 2n ** 53n, 2n ** 80n, -(2n ** 80n)],
    [undefined, null, [], [undefined], {}, new Set(), new Map(), Buffer.of(), ["-0"]],
    ["\ud800", "\udc00", "\ufffd", `\ufeff${"x".repeat(99)}`, "x".repeat(99), { "\ud800": 1 }, { "\ufffd": 1 }],
    [JSON.parse('{"__proto__":1}'), { __proto_: 1 }, { constructor: 1, toJSON: 2, hasOwnProperty: 3 }],
  ].flat();
  assert.equal(new Set(values.map(hex)).size, values.length);
  for (const value of values) assert.deepEqual(decode(encode(value)), value);
});

void test("values without an encoding are refused", () => {
  const circular = [];
  circular.push(circular);
  for (const value of [() => 1, Symbol("s"), new Date(0), /x/, new Error("e"), Int16Array.of(1), circular]) {
    assert.throws(() => encode({ value }), { name: "TypeError", message: /no canonical encoding/ });
  }
});

void test("results share no memory with later calls or with the input", () => {
  const bytes = encode(Buffer.of(1, 2));
  encode("something else");
  const value = decode(bytes);
  bytes.fill(0);
  assert.deepEqual(value, Buffer.of(1, 2));
});

void test("any value keeps its bytes through a round trip", () => {
  const values = fc.anything({ withBigInt: true, withMap: true, withSet: true, withSparseArray: true });
  fc.assert(
    fc.property(values, (value) => hex(decode(encode(value))) === hex(value)),
    { seed: 1, numRuns: 500 },
  );
});
