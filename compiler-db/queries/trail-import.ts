// Follows the search that `import` makes, with the `exports` and `imports` maps that `require` borrows from it.

import { posix } from "node:path";
import type { TargetMap } from "./manifest.ts";
import { ancestorsOf, resolveFrom } from "./paths.ts";
import type { Search } from "./trail-search.ts";

interface Match {
  readonly key: string;
  readonly target: string;
  /** What the key's `*` stood for. */
  readonly wildcard: string | undefined;
}

const PATH = /^(?:\/|\.\.?(?:\/|$))/;
const PACKAGE = /^(@[^/]*\/[^/]*|[^@][^/]*)(\/[^]*)?$/;
/** Text that means the same as a path and as a URL. */
const PLAIN = /^[\w@+./-]*$/;
const LEGACY_EXTENSIONS: readonly string[] = [".js", ".json", ".node"];
const LEGACY_INDEXES: readonly string[] = LEGACY_EXTENSIONS.map((extension) => `/index${extension}`);
const LEGACY_ENDINGS: readonly string[] = ["", ...LEGACY_EXTENSIONS, ...LEGACY_INDEXES];

export async function followImport(search: Search, from: string, specifier: string): Promise<void> {
  if (PATH.test(specifier)) {
    // The plain reading is there for a `file:` URL that was decoded on its way to becoming a relative specifier.
    const readings = new Set([pathOfUrl(from, specifier), resolveFrom(from, specifier)]);
    for (const path of readings) if (path !== undefined) await search.tryExactly(path);
  } else if (specifier.startsWith("#")) {
    const own = await search.packageAround(from);
    if (own) await followImports(search, own.folder, own.manifest.imports ?? [], specifier);
  } else if (URL.canParse(specifier)) {
    await tryUrl(search, from, specifier);
  } else {
    await followPackage(search, from, specifier);
  }
}

export async function followExports(search: Search, folder: string, map: TargetMap, subpath: string): Promise<void> {
  const match = findMatch(map, subpath);
  search.note("exports", folder, match?.key ?? null, match?.target ?? null);
  if (!match) return;
  for (const leaf of leavesOf(match)) {
    if (leaf.startsWith("./")) await tryUrl(search, folder, leaf, match.wildcard);
  }
}

export async function followImports(search: Search, folder: string, map: TargetMap, name: string): Promise<void> {
  const match = findMatch(map, name);
  search.note("imports", folder, match?.key ?? null, match?.target ?? null);
  if (!match) return;
  for (const leaf of leavesOf(match)) {
    if (leaf.startsWith("./")) await tryUrl(search, folder, leaf, match.wildcard);
    else await followPackage(search, folder, fill(leaf, match.wildcard));
  }
}

async function followPackage(search: Search, from: string, specifier: string): Promise<void> {
  const [, name, rest = ""] = PACKAGE.exec(specifier) ?? [];
  if (name === undefined || /^[./]|[%\\]/.test(name)) return;
  const subpath = `.${rest}`;
  const own = await search.packageAround(from);
  if (own?.manifest.exports && own.manifest.name === name) {
    await followExports(search, own.folder, own.manifest.exports, subpath);
    if (search.isCertain) return;
  }
  for (const ancestor of ancestorsOf(from)) {
    const installFolder = resolveFrom(ancestor, "node_modules");
    if (!(await search.isFolder(installFolder))) continue;
    const folder = pathOfUrl(installFolder, `./${name}`);
    if (folder === undefined || !(await search.isFolder(folder))) continue;
    // Unlike `require`, this takes the first folder of that name, whatever is in it.
    search.note("package", folder);
    const { exports = null, main = null } = (await search.manifestIn(folder)) ?? {};
    if (exports) await followExports(search, folder, exports, subpath);
    if (exports && search.isCertain) return;
    await (subpath === "." ? followLegacyMain(search, folder, main) : tryUrl(search, folder, subpath));
    return;
  }
}

async function followLegacyMain(search: Search, folder: string, main: string | null): Promise<void> {
  const indexes = LEGACY_INDEXES.map((index) => folder + index);
  if (main === null) {
    await search.tryFiles(indexes);
    return;
  }
  search.note("main", folder, main);
  // Node 20 reads `main` as a URL and Node 24 as a path, and they tidy it before or after adding the ending.
  if (!PLAIN.test(main) || /^\/|\/\/|(?:^|\/)\.{0,2}$/.test(main)) search.doubt();
  const asUrl = pathOfUrl(folder, `./${main}`);
  const candidates = LEGACY_ENDINGS.flatMap((ending) => [
    resolveFrom(folder, main + ending),
    posix.normalize(resolveFrom(folder, main) + ending),
    pathOfUrl(folder, `./${main}${ending}`) ?? [],
    asUrl === undefined ? [] : posix.normalize(asUrl + ending),
  ]);
  await search.tryFiles([...new Set(candidates.flat()), ...indexes]);
}

/** An exact key wins, then the pattern with the longest text before its `*`, then the longest pattern. */
function findMatch(map: TargetMap, request: string): Match | undefined {
  const canBeExact = !request.includes("*") && !request.endsWith("/");
  let best: Match | undefined;
  for (const [key, target] of map) {
    if (canBeExact && key === request) return { key, target, wildcard: undefined };
    const star = key.indexOf("*");
    if (star === -1 || star !== key.lastIndexOf("*") || request.length < key.length) continue;
    const trailer = key.slice(star + 1);
    if (!request.startsWith(key.slice(0, star)) || !request.endsWith(trailer)) continue;
    if (best && (star - best.key.indexOf("*") || key.length - best.key.length) <= 0) continue;
    best = { key, target, wildcard: request.slice(star, request.length - trailer.length) };
  }
  return best;
}

/** The strings under every condition, since the conditions of the run are not known. */
function leavesOf({ target }: Match): Set<string> {
  const leaves = new Set<string>();
  JSON.parse(target, (_key, value: unknown) => {
    if (typeof value === "string") leaves.add(value);
    return value;
  });
  return leaves;
}

async function tryUrl(search: Search, folder: string, reference: string, wildcard?: string): Promise<void> {
  const path = pathOfUrl(folder, reference, wildcard);
  if (path !== undefined) await search.tryExactly(path);
}

/** Where a URL written in a folder leads, or `undefined` where no disk can make it resolve. */
function pathOfUrl(folder: string, reference: string, wildcard?: string): string | undefined {
  if (wildcard === undefined && PLAIN.test(reference) && !reference.includes("//")) {
    return resolveFrom(folder, reference);
  }
  try {
    const base = `file://${posix.join(folder, "/").split("/").map(encodeURIComponent).join("/")}`;
    const url = new URL(fill(new URL(reference, base).href, wildcard));
    return url.protocol === "file:" ? posix.resolve(decodeURIComponent(url.pathname)) : undefined;
  } catch {
    return undefined;
  }
}

function fill(target: string, wildcard: string | undefined): string {
  return wildcard === undefined ? target : target.replaceAll("*", () => wildcard);
}
