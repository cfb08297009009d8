import { readFileSync } from "node:fs";

let rates;

export function taxCents(netCents, country) {
  rates ??= JSON.parse(readFileSync(new URL("../data/tax-rates.json", import.meta.url), "utf8"));
  if (!Object.hasOwn(rates, country)) throw new RangeError(`We do not deliver to ${country}`);
  return Math.round(netCents * rates[country]);
}
