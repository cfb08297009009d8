// Puts the test files of several suites into one list.

/** Sorts by path, and keeps `suite` only where it tells two entries apart. */
export function byPath<T extends { readonly path: string; readonly suite?: string }>(entries: readonly T[]): T[] {
  return entries
    .toSorted((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0))
    .map((entry, at, all) =>
      all[at - 1]?.path === entry.path || all[at + 1]?.path === entry.path ? entry : { ...entry, suite: undefined },
    );
}
