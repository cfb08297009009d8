// Seeded choices, which are the same in every process and locale.

import { digestOf } from "../../compiler-db/engine/index.ts";

/** `seed` is any canonical value. */
export function shuffled<Item>(items: readonly Item[], seed: unknown): Item[] {
  return items
    .map((item, index) => ({ item, lot: digestOf([seed, index]) }))
    .toSorted((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ item }) => item);
}

/** At most `count` different paths, sorted. */
export function sampleOf(paths: readonly string[], count: number, seed: unknown): string[] {
  return shuffled([...new Set(paths)].toSorted(), seed)
    .slice(0, count)
    .toSorted();
}
