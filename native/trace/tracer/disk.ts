// Records what a thread sees of the disk, as it is at that moment.

import type { Dirent, Stats } from "node:fs";
import { type Kind, type PathRecord, type ReadRecord, stampOf } from "../records.ts";
import { isNew, record } from "./log.ts";
import { isObject } from "./patch.ts";
import * as original from "./originals.ts";

const { basename, dirname, isAbsolute, join, monotonicMs, resolve, sep } = original;
const QUIETLY = { throwIfNoEntry: false } as const;

/** The absolute path that an argument of `fs` names. None for a descriptor, or for what `fs` itself will refuse. */
export function pathOf(argument: unknown): string | undefined {
  const path = textOf(argument);
  if (!path || path.includes("\0")) return undefined;
  const whole = isAbsolute(path) ? path : `${original.cwd()}${sep}${path}`;
  // The kernel follows a link before it takes the `..` after it, and `resolve` does not.
  const up = whole.lastIndexOf(`${sep}..${sep}`);
  if (up < 0) return resolve(whole);
  return resolve(realOf(whole.slice(0, up + 3)), whole.slice(up + 4));
}

export function observeRead(path: string, kind: ReadRecord["kind"] = "read", stats?: Stats): void {
  if (!isNew(`${kind} ${path}`)) return;
  const seen = stats ?? statOf(path);
  record({
    kind,
    // Loaders resolve links before they read.
    ...(kind === "load" ? { path, atMs: monotonicMs() } : about(path)),
    stamp: seen ? stampOf(seen, kindOf(seen)) : "absent",
    changedAtMs: seen?.isFile() ? seen.ctimeMs : 0,
  });
}

export function observePresence(path: string): void {
  if (isNew(`presence ${path}`)) record({ kind: "presence", ...about(path), seen: kindOf(statOf(path)) });
}

export function observeEntry(path: string): void {
  if (!isNew(`entry ${path}`)) return;
  const stats = attempt(() => original.lstatSync(path, QUIETLY));
  const seen = stats?.isSymbolicLink() ? "link" : kindOf(stats);
  record({ kind: "entry", ...about(path, placeOf(path)), seen });
}

export function observeReal(path: string): void {
  if (!isNew(`real ${path}`)) return;
  record({ kind: "real", ...about(path), seen: attempt(() => original.realpathSync(path)) ?? null });
}

export function observeModified(path: string, seen: number): void {
  if (isNew(`modified ${path}`)) record({ kind: "modified", ...about(path), seen });
}

/** `depth` says how much lies under the observation: this folder's names, all names below, or all files below too. */
export function observeListing(path: string, depth: "folder" | "names" | "files"): void {
  if (!isNew(`listing ${depth} ${path}`)) return;
  const entries = attempt(() => original.readdirSync(path, { withFileTypes: true }));
  const seen = entries?.map((entry) => [entry.name, entry.isSymbolicLink() ? "link" : kindOf(entry)] as const);
  record({ kind: "listing", ...about(path), seen: seen ?? null });
  if (depth === "folder") return;
  if (!entries && depth === "files") observeRead(path);
  for (const entry of entries ?? []) {
    const child = join(path, entry.name);
    if (entry.isSymbolicLink()) observeEntry(child);
    // A loop of links ends when the kernel refuses the path.
    if (entry.isDirectory() || entry.isSymbolicLink()) observeListing(child, depth);
    else if (depth === "files") observeRead(child);
  }
}

/** `place` is real. */
export function observeWrite(place: string): void {
  if (isNew(`write ${place}`)) record({ kind: "write", path: place, atMs: monotonicMs() });
}

export function observeEnsure(place: string, deepest: string): void {
  record({ kind: "ensure", path: place, deepest, atMs: monotonicMs() });
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => original.statSync(path, QUIETLY));
}

/** The path with every link resolved, as far as it exists. */
export function realOf(path: string): string {
  return (statOf(path) && attempt(() => original.realpathSync(path))) ?? placeOf(path);
}

/** The path with every link resolved but a last one. */
export function placeOf(path: string): string {
  const parent = dirname(path);
  return parent === path ? path : join(realOf(parent), basename(path));
}

function about(path: string, real: string = realOf(path)): PathRecord {
  return { path, real: real === path ? undefined : real, atMs: monotonicMs() };
}

function kindOf(stats: Stats | Dirent | undefined): Kind {
  if (!stats) return "absent";
  if (stats.isFile()) return "file";
  return stats.isDirectory() ? "folder" : "special";
}

function textOf(argument: unknown): string | undefined {
  if (typeof argument === "string") return argument;
  if (ArrayBuffer.isView(argument)) {
    return Buffer.from(argument.buffer, argument.byteOffset, argument.byteLength).toString();
  }
  const href = isObject(argument) ? argument.href : undefined;
  return typeof href === "string" ? attempt(() => original.fileURLToPath(href)) : undefined;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
