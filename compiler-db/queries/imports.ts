// What one module imports: the specifiers in its text, and the files that they lead to.

import { posix } from "node:path";
import { type Context, defineExternal, defineQuery } from "../engine/index.ts";
import type { RootPath } from "./disk.ts";
import { isInstalled } from "./paths.ts";
import { locate } from "./locate.ts";
import { type Resolution, resolve } from "./resolve.ts";

export interface Import {
  readonly specifier: string;
  readonly kind: "static" | "dynamic" | "require";
  /** Erased under every setting, as `import type` is and `import { type A }` is not. */
  readonly typeOnly: boolean;
}

/** Holds no position, so that an edit which leaves the imports alone stops here. */
export interface Parsed {
  /** In the order of the text, each once. */
  readonly imports: readonly Import[];
  /** Why the module may load more than these, or `null`. */
  readonly unbounded: string | null;
}

export interface Edge extends Import {
  readonly resolution: Resolution;
}

export interface Imports {
  readonly edges: readonly Edge[];
  /** Why the module may load more than these, or `null`. A missing import counts, since a plugin may find it. */
  readonly unbounded: string | null;
}

export const parse = defineExternal<RootPath, Parsed>({ name: "parse" });

/** A file of an installed package has none. */
export const imports = defineQuery<RootPath, Imports>({ name: "imports", compute: resolveImports });

async function resolveImports(context: Context, path: RootPath): Promise<Imports> {
  const location = await context.get(locate, path);
  if (location.kind !== "file") return { edges: [], unbounded: "it is not a file" };
  if (isInstalled(location.real)) return { edges: [], unbounded: null };
  const parsed = await context.get(parse, location.real);
  const from = posix.dirname(location.real);
  const edges = await Promise.all(
    parsed.imports.map(async (each): Promise<Edge> => {
      const mode = each.kind === "require" ? "require" : "import";
      return { ...each, resolution: await context.get(resolve, { from, specifier: each.specifier, mode }) };
    }),
  );
  // Types often come from an `@types` package or a `declare module`, and no run needs them.
  const missing = edges.find((edge) => edge.resolution.kind === "missing" && !edge.typeOnly);
  return {
    edges,
    unbounded: parsed.unbounded ?? (missing ? `its import of ${missing.specifier} was not found` : null),
  };
}
