import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart, checkout } from "../src/index.js";

test("taxes the goods and the shipping", () => {
  const cart = new Cart().add({ sku: "pot", priceCents: 2400, weightGrams: 900 });
  assert.deepEqual(checkout(cart, "FR"), { totalCents: 3474, receipt: "Total: €34.74" });
});
