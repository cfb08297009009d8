// Reads the globs by which a workspace lists its packages, for the client to find the root and the daemon the packages.

export interface PnpmPatterns {
  readonly patterns: string[];
  /** False where the list uses more of YAML than strings, so that `patterns` may be wrong. */
  readonly isPlain: boolean;
}

/** npm and yarn write a list, and yarn also `{ packages }`. A broken manifest lists nothing. */
export function manifestPatterns(text: string): string[] {
  try {
    const { workspaces }: { workspaces?: unknown[] | { packages?: unknown } } = JSON.parse(text);
    const list: unknown = Array.isArray(workspaces) ? workspaces : workspaces?.packages;
    return Array.isArray(list) ? list.filter((pattern) => typeof pattern === "string") : [];
  } catch {
    return [];
  }
}

/** Picks out the strings under `packages`, in block or flow style. A YAML parser would double the client's start. */
export function pnpmPatterns(text: string): PnpmPatterns {
  const section = /^["']?packages["']?[ \t]*:(.*(?:\r?\n(?![\w"']).*)*)/m.exec(text)?.[1];
  const tokens = (section ?? "").matchAll(/#.*|(-\s|,)|"([^"]*)"|'([^']*)'|((?:\{[^}]*\}|[^\s,[\]])+)/g);
  const patterns: string[] = [];
  let isPlain = section !== undefined || !/^[^#\n]*\bpackages["']?\s*:/m.test(text);
  let expectsItem = true;
  for (const [, separator, double, single, bare] of tokens) {
    const item = double ?? single ?? bare;
    if (separator !== undefined) expectsItem = true;
    if (item === undefined) continue;
    isPlain &&= expectsItem && !/^[*&!|>]/.test(bare ?? "") && !item.includes("\\");
    expectsItem = false;
    patterns.push(item);
  }
  return { patterns, isPlain: isPlain && !/^[ \t]*-[ \t]+[^\s"'#][^\s#]*[[\]]/m.test(section ?? "") };
}
