// Observes a module resolution as the facts on the disk that Node's resolver can consult for it.

import { posix } from "node:path";
import { type AnyDefinition, type Context, type Digest, defineQuery, digestOf } from "../engine/index.ts";
import { root, type RootPath } from "./disk.ts";
import { locate } from "./locate.ts";
import { manifest, packageFolder } from "./manifest.ts";
import { toAbsolute } from "./paths.ts";
import { followImport } from "./trail-import.ts";
import { followRequire } from "./trail-require.ts";
import { hasUncertainScope, Search, type Trail } from "./trail-search.ts";

export type { Trail };

export interface TrailKey {
  /** The importing module's folder. An absolute specifier comes as a relative one from `.`, where it can. */
  readonly from: RootPath;
  readonly specifier: string;
  readonly mode: "require" | "import";
  /** For `require`, the keys of `require.extensions`. */
  readonly extensions?: readonly string[];
  /** For `require`, NODE_PATH and the global folders. */
  readonly searchPaths?: readonly RootPath[];
  /** For a bundler's resolver, the fields of a package.json that it follows beside `main`, such as `module`. */
  readonly fields?: readonly string[];
}

const DEFAULT_EXTENSIONS: readonly string[] = [".js", ".json", ".node"];

/** Its digest changes whenever the result or the error can, on Node 20 to 24 and under any conditions but `types`. */
export const trail = defineQuery<TrailKey, Trail>({ name: "trail", compute: gatherTrail });

/** What decides the module format of a file in a folder. */
export const scope = defineQuery<RootPath, Digest>({ name: "scope", compute: describeScope });

/** Every query that `trail` and `scope` need, for a `Database`. The disk's inputs come beside them. */
export const trailQueries: readonly AnyDefinition[] = [trail, scope, locate, manifest, packageFolder];

async function gatherTrail(context: Context, key: TrailKey): Promise<Trail> {
  const { specifier, mode, extensions = DEFAULT_EXTENSIONS } = key;
  // The search runs up to `/`, so it needs to know where the root is.
  const rootFolder = await context.get(root, null);
  const search = new Search(context, rootFolder, key.fields);
  const from = toAbsolute(rootFolder, key.from);
  if (mode === "require") {
    const searchPaths = (key.searchPaths ?? []).map((path) => toAbsolute(rootFolder, path));
    await followRequire(search, { from, specifier, extensions, searchPaths });
    return search.finish();
  }
  await followImport(search, from, specifier);
  // Resolving an import also finds the format, and fails on a broken package.json around the result.
  for (const file of search.files) {
    const path = toAbsolute(rootFolder, file);
    const type = (await search.packageAround(posix.dirname(path)))?.manifest.type;
    if (type) search.note("type", path, type);
  }
  return search.finish();
}

async function describeScope(context: Context, folder: RootPath): Promise<Digest> {
  const nearest = await context.get(packageFolder, folder);
  const found = nearest === null ? null : await context.get(manifest, nearest);
  return digestOf([found?.flaw ?? null, found?.type ?? null, hasUncertainScope(folder) ? nearest : null]);
}
