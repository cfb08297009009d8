import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/index.js";

const tea = { sku: "tea", priceCents: 450, weightGrams: 100 };
const pot = { sku: "pot", priceCents: 2400, weightGrams: 900 };

test("adds up quantities of one product", () => {
  assert.equal(new Cart().add(tea).add(tea, 2).subtotalCents, 1350);
});

test("forgets a removed product", () => {
  assert.equal(new Cart().add(tea).add(pot).remove("tea").weightGrams, 900);
});

test("refuses a quantity of zero", () => {
  assert.throws(() => new Cart().add(tea, 0), RangeError);
});
