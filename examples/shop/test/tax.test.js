import assert from "node:assert/strict";
import { test } from "node:test";
import { taxCents } from "../src/index.js";

test("uses the country's rate, rounded to a cent", () => {
  assert.equal(taxCents(999, "DE"), 190);
  assert.equal(taxCents(1000, "FR"), 200);
});

test("refuses a country with no rate", () => {
  assert.throws(() => taxCents(1000, "AQ"), /do not deliver/);
});
