// Converts between absolute paths and the root-relative ones that the CompilerDB holds.

import { posix } from "node:path";
import type { RootPath } from "../compiler-db/queries/disk.ts";

/** An empty, `.` or `..` name, which a normal path does not hold. */
const ABNORMAL = /(?:^|\/)\.{0,2}(?:\/|$)/;

/** `root` is absolute and normal. Like `path.resolve`, this drops `..` without looking for links. */
export function toRootPath(root: string, absolute: string): RootPath {
  if (absolute[root.length] === "/" && absolute.startsWith(root)) {
    const rest = absolute.slice(root.length + 1);
    if (!ABNORMAL.test(rest)) return rest;
  }
  const normal = posix.resolve(root, absolute);
  if (root !== "/" && topFolder(normal) !== topFolder(root)) return normal;
  return posix.relative(root, normal) || ".";
}

export function toAbsolute(root: string, path: RootPath): string {
  return root === "/" || ABNORMAL.test(path) ? posix.resolve(root, path) : `${root}/${path}`;
}

function topFolder(absolute: string): string | undefined {
  return absolute.split("/", 2)[1];
}
