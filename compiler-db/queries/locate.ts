// Finds the real path behind a path, following links as the kernel does.

import { posix } from "node:path";
import { type Context, defineQuery } from "../engine/index.ts";
import { entry, root, type RootPath } from "./disk.ts";
import { childOf, isRootOrAncestor, toAbsolute, toRootPath } from "./paths.ts";

export type Location =
  | { readonly kind: "file" | "folder" | "special"; readonly real: RootPath }
  | { readonly kind: "absent" };

const ABSENT: Location = { kind: "absent" };
/** Linux gives up with ELOOP after as many. */
const MAX_LINKS = 40;

export const locate = defineQuery<RootPath, Location>({ name: "locate", compute: findLocation });

async function findLocation(context: Context, path: RootPath): Promise<Location> {
  if (isRootOrAncestor(path)) return { kind: "folder", real: path };
  let here = await context.get(locate, posix.dirname(path));
  // A link's target is walked here and not asked of the query, where a loop of links would be a query cycle.
  const names = [posix.basename(path)];
  let links = 0;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    if (here.kind !== "folder") return ABSENT;
    if (name === "" || name === ".") continue;
    const real = childOf(here.real, name) ?? (await childAboveRoot(context, here.real, name));
    const found = name === ".." || isRootOrAncestor(real) ? { kind: here.kind } : await context.get(entry, real);
    if (found.kind === "absent") return ABSENT;
    if (found.kind !== "link") {
      here = { kind: found.kind, real };
      continue;
    }
    links += 1;
    if (links > MAX_LINKS) return ABSENT;
    if (found.absolute) here = { kind: "folder", real: found.target.startsWith("/") ? await top(context) : "." };
    names.unshift(...found.target.split("/"));
  }
  return here;
}

async function childAboveRoot(context: Context, folder: RootPath, name: string): Promise<RootPath> {
  const rootFolder = await context.get(root, null);
  return toRootPath(rootFolder, posix.join(toAbsolute(rootFolder, folder), name));
}

async function top(context: Context): Promise<RootPath> {
  return toRootPath(await context.get(root, null), "/");
}
