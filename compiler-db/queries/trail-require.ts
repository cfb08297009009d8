// Follows the search that `require` makes.

import { ancestorsOf, resolveFrom } from "./paths.ts";
import { followExports, followImports } from "./trail-import.ts";
import type { Search } from "./trail-search.ts";

export interface Requirement {
  readonly from: string;
  readonly specifier: string;
  readonly extensions: readonly string[];
  readonly searchPaths: readonly string[];
}

/** Node looks beside the module for all of these, also for a name such as `..x`. */
const PATH = /^(?:\/|\.$|\.[./])/;
const FOLDER_ONLY = /(?:\/|(?:^|\/)\.\.?)$/;
const PACKAGE = /^((?:@[^/\\%]+\/)?[^./\\%][^/\\%]*)(\/.*)?$/;

export async function followRequire(search: Search, requirement: Requirement): Promise<void> {
  const { from, specifier, searchPaths } = requirement;
  if (await tryOwnPackage(search, requirement)) return;
  if (PATH.test(specifier)) {
    await tryPath(search, from, requirement);
    return;
  }
  const installFolders = ancestorsOf(from)
    .filter((folder) => !folder.endsWith("/node_modules"))
    .map((folder) => resolveFrom(folder, "node_modules"));
  for (const folder of [...installFolders, ...searchPaths]) {
    if (!(await search.isFolder(folder))) continue;
    if ((await tryExports(search, folder, specifier)) || (await tryPath(search, folder, requirement))) return;
  }
}

// Each of the functions below says whether the search is certain to end with it, in a file or in an error.

async function tryOwnPackage(search: Search, { from, specifier }: Requirement): Promise<boolean> {
  const own = await search.packageAround(from);
  if (!own) return false;
  const { name, exports, imports } = own.manifest;
  if (imports && specifier.startsWith("#")) {
    await followImports(search, own.folder, imports, specifier);
    if (search.isCertain) return true;
  }
  if (!exports || name === null || !`${specifier}/`.startsWith(`${name}/`)) return false;
  await followExports(search, own.folder, exports, `.${specifier.slice(name.length)}`);
  return search.isCertain;
}

async function tryExports(search: Search, installFolder: string, specifier: string): Promise<boolean> {
  const [, name, subpath = ""] = PACKAGE.exec(specifier) ?? [];
  if (name === undefined) return false;
  const folder = resolveFrom(installFolder, name);
  const exports = (await search.manifestIn(folder))?.exports;
  if (!exports) return false;
  await followExports(search, folder, exports, `.${subpath}`);
  return search.isCertain;
}

async function tryPath(search: Search, folder: string, { specifier, extensions }: Requirement): Promise<boolean> {
  const extended = (base: string): string[] => extensions.map((extension) => base + extension);
  const indexes = (base: string): string[] => extended(resolveFrom(base, "index"));
  const path = resolveFrom(folder, specifier);
  if (!FOLDER_ONLY.test(specifier) && (await search.tryFiles([path, ...extended(path)]))) return true;
  if (!(await search.isFolder(path))) return false;
  const found = await search.manifestIn(path);
  for (const other of found ? await search.otherMains(found) : []) {
    const target = resolveFrom(path, other);
    await search.tryFiles([target, ...extended(target), ...indexes(target)]);
  }
  const main = found?.main;
  if (!main) return search.tryFiles(indexes(path));
  search.note("main", path, main);
  const target = resolveFrom(path, main);
  await search.tryFiles([target, ...extended(target), ...indexes(target), ...indexes(path)]);
  return search.isCertain;
}
