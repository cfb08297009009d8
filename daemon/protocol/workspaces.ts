// Reads the globs by which a workspace lists its packages, for the client to find the root and the daemon the packages.

/** npm and Yarn write a list, and Yarn also `{ packages }`. A broken manifest lists nothing. */
export function manifestPatterns(text: string): string[] {
  try {
    const { workspaces }: { workspaces?: unknown } = JSON.parse(text);
    return patternsIn(Array.isArray(workspaces) ? { packages: workspaces } : workspaces);
  } catch {
    return [];
  }
}

/** For `{ packages }`, which is also the shape of `pnpm-workspace.yaml`. */
export function patternsIn(holder: unknown): string[] {
  const list = typeof holder === "object" && holder !== null && "packages" in holder ? holder.packages : undefined;
  return Array.isArray(list) ? list.filter((pattern) => typeof pattern === "string") : [];
}
