// Arranges the source as a tree of folders, files and functions, each with the tests that use it.

import type { FileUsage, FunctionUsage, Usage, Users } from "../../daemon/protocol/page.ts";
import { inline } from "../reporters/text.ts";

export interface Piece {
  /** It stays the same across edits, so the picture keeps its place. */
  readonly id: string;
  readonly kind: "folder" | "file" | "function";
  readonly name: string;
  /** For a tile, which has little room. */
  readonly label: string;
  /** A path, for a function with its line. */
  readonly place: string;
  /** Of a piece without children. */
  readonly lines: number;
  readonly children: readonly Piece[];
  /** Each test is in the first of these that is true of it. */
  readonly executes: Users;
  readonly reads: Users;
  readonly loads: Users;
  readonly functionCount: number;
  readonly unusedCount: number;
}

export function treeOf({ files }: Usage, project: string): Piece {
  return { ...folderOf("", files), name: project, label: project };
}

export function isUnused(file: FileUsage, { executes }: FunctionUsage): boolean {
  return executes.length === 0 && file.reads.length === 0;
}

/** From the root to the piece with this id, or as far as it still exists. */
export function trailTo(piece: Piece, id: string): Piece[] {
  const next = piece.children.find((child) => id.startsWith(child.id));
  return [piece, ...(next ? trailTo(next, id) : [])];
}

/** The tests that an edit to a piece without children can affect. A file without functions is all top level. */
export function usersOf({ kind, executes, reads, loads }: Piece): Users {
  return [...executes, ...reads, ...(kind === "function" ? [] : loads)];
}

function folderOf(prefix: string, files: readonly FileUsage[]): Piece {
  const folders = new Map<string, FileUsage[]>();
  const own: Piece[] = [];
  for (const file of files) {
    const end = file.path.indexOf("/", prefix.length);
    const inner = file.path.slice(0, end + 1);
    if (end < 0) own.push(fileOf(file, file.path.slice(prefix.length)));
    else folders.set(inner, [...(folders.get(inner) ?? []), file]);
  }
  const inner = [...folders].map(([path, its]) => {
    const folder = folderOf(path, its);
    const name = inline(path.slice(prefix.length));
    const [only] = folder.children;
    // A folder that holds only another adds a frame to the picture, and nothing else.
    return folder.children.length === 1 && only?.kind === "folder"
      ? { ...only, name: name + only.name, label: name + only.name }
      : { ...folder, name, label: name };
  });
  const children = [...inner, ...own];
  const names = { name: "", label: "", place: inline(prefix) };
  return { id: prefix, kind: "folder", ...names, lines: 0, children, ...sumOf(children) };
}

function fileOf(file: FileUsage, name: string): Piece {
  const seen = new Map<string, number>();
  const children = file.functions.map((each): Piece => {
    const count = (seen.get(each.name) ?? 0) + 1;
    seen.set(each.name, count);
    return {
      id: `${file.path}\0${each.name}\0${count}\0`,
      kind: "function",
      name: inline(each.name),
      label: labelOf(inline(each.name)),
      place: inline(`${file.path}:${each.line}`),
      lines: each.lines,
      children: [],
      ...apart(each.executes, file.reads, file.loads),
      functionCount: 1,
      unusedCount: isUnused(file, each) ? 1 : 0,
    };
  });
  const sum = sumOf(children);
  const own = { id: `${file.path}\0`, kind: "file", name: inline(name), place: inline(file.path) } as const;
  return {
    ...own,
    label: own.name,
    lines: file.lines,
    children,
    ...sum,
    ...apart(sum.executes, file.reads, file.loads),
  };
}

/** The functions of a file share the starts of their names: `Cart.add` is `add`, and a callback in it `add ›`. */
function labelOf(name: string): string {
  const steps = name.split(" > ");
  const at = steps.findLastIndex((step) => step !== "(anonymous)");
  return (steps[at]?.replace(/^[^.]+\.(?=.)/, "") ?? "(anonymous)") + " ›".repeat(steps.length - 1 - Math.max(0, at));
}

function sumOf(
  children: readonly Piece[],
): Pick<Piece, "executes" | "reads" | "loads" | "functionCount" | "unusedCount"> {
  const all = (use: "executes" | "reads" | "loads"): Users => {
    const users = new Set<number>();
    for (const child of children) for (const user of child[use]) users.add(user);
    return [...users].toSorted((a, b) => a - b);
  };
  return {
    ...apart(all("executes"), all("reads"), all("loads")),
    functionCount: children.reduce((sum, child) => sum + child.functionCount, 0),
    unusedCount: children.reduce((sum, child) => sum + child.unusedCount, 0),
  };
}

function apart(executes: Users, reads: Users, loads: Users): Pick<Piece, "executes" | "reads" | "loads"> {
  const taken = new Set(executes);
  const onlyReads = reads.filter((user) => !taken.has(user));
  for (const user of reads) taken.add(user);
  return { executes, reads: onlyReads, loads: loads.filter((user) => !taken.has(user)) };
}
