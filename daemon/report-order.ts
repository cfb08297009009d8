// Puts the test files of several suites into one list.

interface Entry {
  readonly path: string;
  readonly project?: string;
  readonly suite?: string;
}

/** Sorts by path and project, and keeps `suite` only where it tells two entries apart. */
export function byPath<T extends Entry>(entries: readonly T[]): T[] {
  const firsts = new Map<string, Entry>();
  const ambiguous = new Set<string>();
  for (const entry of entries) {
    const { path, project, suite } = entry;
    const first = firsts.get(path);
    if (!first) firsts.set(path, entry);
    else if (first.suite !== suite || first.project === project) ambiguous.add(path);
  }
  return entries
    .toSorted((a, b) => compare(a.path, b.path) || compare(a.project ?? "", b.project ?? ""))
    .map((entry) => (ambiguous.has(entry.path) ? entry : { ...entry, suite: undefined }));
}

function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
