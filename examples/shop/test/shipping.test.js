import assert from "node:assert/strict";
import { test } from "node:test";
import { shippingCents } from "../src/index.js";

test("charges for each kilo begun", () => {
  assert.equal(shippingCents({ subtotalCents: 1000, weightGrams: 1000 }), 495);
  assert.equal(shippingCents({ subtotalCents: 1000, weightGrams: 1001 }), 645);
});

test("is free from 50 euros", () => {
  assert.equal(shippingCents({ subtotalCents: 5000, weightGrams: 8000 }), 0);
});
