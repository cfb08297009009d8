// Records what a thread sees of the disk, as it is at that moment.

import type { Dirent, Stats } from "node:fs";
import { type Kind, type PathRecord, type ReadRecord, stampOf } from "../records.ts";
import { isNew, record } from "./log.ts";
import { isObject } from "./patch.ts";
import { IGNORED, roundOf, topicOf } from "./topics.ts";
import * as original from "./originals.ts";

const { basename, dirname, isAbsolute, join, monotonicMs, resolve, sep } = original;
export interface Sighting {
  readonly where: PathRecord;
  readonly stats: Stats;
}

/** Then a module's path is real already, which saves a system call for each. */
const LOADERS_RESOLVE_LINKS: boolean = !/preserve.symlinks/i.test(
  [...process.execArgv, original.variables.NODE_OPTIONS, ...Object.keys(original.variables)].join(),
);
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

/** A read that is made now, or that a `stat` made earlier. */
export function observeRead(path: string, kind: ReadRecord["kind"] = "read", earlier?: Sighting): void {
  if (kind === "load") return observeLoad(path);
  const where = earlier?.where ?? about(path);
  if (isFirst(kind, where)) recordRead(kind, where, earlier);
}

/** A module that Node itself loads belongs to the whole thread, whichever topic led to it. */
export function observeLoad(path: string, topic?: string): void {
  const real = LOADERS_RESOLVE_LINKS && topic === undefined ? path : realOf(path);
  const where = { path, real: real === path ? undefined : real, atMs: monotonicMs(), topic };
  if (isFirst("load", where)) recordRead("load", where);
}

function recordRead(kind: ReadRecord["kind"], where: PathRecord, earlier?: Sighting): void {
  const { path } = where;
  const seen = earlier?.stats ?? statOf(path);
  const stamp = seen ? stampOf(seen, kindOf(seen)) : "absent";
  record({ kind, ...where, stamp, changedAtMs: seen?.isFile() ? seen.ctimeMs : 0 });
}

export function observePresence(path: string): void {
  const where = about(path);
  if (isFirst("presence", where)) record({ kind: "presence", ...where, seen: kindOf(statOf(path)) });
}

export function observeEntry(path: string): void {
  const where = about(path, placeOf(path));
  if (!isFirst("entry", where)) return;
  const stats = attempt(() => original.lstatSync(path, QUIETLY));
  record({ kind: "entry", ...where, seen: stats?.isSymbolicLink() ? "link" : kindOf(stats) });
}

export function observeReal(path: string): void {
  const where = about(path);
  if (!isFirst("real", where)) return;
  record({ kind: "real", ...where, seen: attempt(() => original.realpathSync(path)) ?? null });
}

export function observeModified({ where, stats }: Sighting): void {
  if (isFirst("modified", where)) record({ kind: "modified", ...where, seen: stats.mtimeMs });
}

export function sight(path: string): Sighting | undefined {
  const stats = statOf(path);
  return stats && { where: about(path), stats };
}

/** `depth` says how much lies under the observation: this folder's names, all names below, or all files below too. */
export function observeListing(path: string, depth: "folder" | "names" | "files"): void {
  const where = about(path);
  if (!isFirst(`listing ${depth}`, where)) return;
  const entries = attempt(() => original.readdirSync(path, { withFileTypes: true }));
  const seen = entries?.map((entry) => [entry.name, entry.isSymbolicLink() ? "link" : kindOf(entry)] as const);
  record({ kind: "listing", ...where, seen: seen ?? null });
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

/** Each file that a copy of `source` has put at or under `target`. */
export function observeCopies(source: string, target: string): void {
  const entries = attempt(() => original.readdirSync(source, { withFileTypes: true }));
  if (!entries) observeWrite(placeOf(target));
  for (const entry of entries ?? []) {
    if (!entry.isSymbolicLink()) observeCopies(join(source, entry.name), join(target, entry.name));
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

/** The real path is in the key, since a test may point one link at several things in turn. */
function isFirst(sort: string, { path, real, topic }: PathRecord): boolean {
  if (topic === IGNORED) return false;
  return isNew(`${sort} ${path}\0${real}${topic === undefined ? "" : `\0${topic}\0${roundOf(topic)}`}`);
}

function about(path: string, real: string = realOf(path)): PathRecord {
  return { path, real: real === path ? undefined : real, atMs: monotonicMs(), topic: topicOf(path) };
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
