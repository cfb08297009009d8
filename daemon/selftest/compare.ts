// Finds the first query on which two builds differ.

import type { Finding, Result } from "./jobs.ts";

/** A differing value comes before a key that one build lacks, since it is often the cause of that. */
export function compareBuilds(first: readonly Result[], second: readonly Result[]): Finding {
  const [firstByAddress, secondByAddress] = [byAddress(first), byAddress(second)];
  const shared = first.filter((result) => secondByAddress.has(addressOf(result)));
  const isAlone = (result: Result): boolean =>
    !result.mayBeAlone && !(firstByAddress.has(addressOf(result)) && secondByAddress.has(addressOf(result)));
  const differing =
    shared.find((result) => secondByAddress.get(addressOf(result))?.digest !== result.digest) ??
    [...first, ...second].find(isAlone);
  return {
    compared: shared.length,
    queries: [...new Set(shared.map(({ query }) => query))],
    ...(differing && { difference: { query: differing.query, key: differing.key } }),
  };
}

function byAddress(results: readonly Result[]): Map<string, Result> {
  return new Map(results.map((result) => [addressOf(result), result]));
}

function addressOf({ query, key }: Result): string {
  return `${query} ${key}`;
}
