// Finds the test files that several of a runner's projects have.

/** Gives the sorted names for each such file. */
export function sharedByProjects(
  pairs: readonly (readonly [test: string, project: string])[],
): Record<string, readonly string[]> {
  const names = new Map<string, Set<string>>();
  for (const [test, project] of pairs) names.set(test, (names.get(test) ?? new Set<string>()).add(project));
  return Object.fromEntries(
    [...names].flatMap(([test, found]) => (found.size > 1 ? [[test, [...found].toSorted()]] : [])),
  );
}
