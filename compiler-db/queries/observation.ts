// Gives the present state of anything that a footprint can hold. Recording and checking both use it.

import { posix } from "node:path";
import { type Context, digestOf } from "../engine/index.ts";
import { discovery } from "./discovery.ts";
import { type Content, content, type Entry, entry, type Listing, listing } from "./disk.ts";
import { type CallerSubject, type DiskSubject, modified, type Setup } from "./footprint.ts";
import { locate } from "./locate.ts";
import { scope, trail } from "./trail.ts";

export const ABSENT = "absent";

export async function stateOnDisk(context: Context, subject: DiskSubject): Promise<string> {
  switch (subject.kind) {
    case "content":
      return contentState(await context.get(content, subject.path));
    case "presence":
      return (await context.get(locate, subject.path)).kind;
    case "entry":
      return entryState(await context.get(entry, subject.path));
    case "real": {
      const found = await context.get(locate, subject.path);
      return realState(found.kind === "absent" ? null : found.real);
    }
    case "listing":
      return listingState(await context.get(listing, subject.path));
    case "modified":
      return String((await context.get(modified, subject.path)) ?? ABSENT);
    case "format":
      return context.get(scope, subject.path);
    case "resolution":
      return (await context.get(trail, subject.trail)).digest;
    case "declared": {
      const paths = await declaredFiles(context, subject.globs);
      return digestOf(await Promise.all(paths.map(async (path) => [path, await context.get(content, path)])));
    }
  }
}

export async function stateOfCaller(context: Context, subject: CallerSubject, setup: Setup): Promise<string> {
  switch (subject.kind) {
    case "variable":
      return (Object.hasOwn(setup.variables, subject.name) ? setup.variables[subject.name] : undefined) ?? ABSENT;
    case "environment":
      return setup.listed.join("=");
    case "program":
      for (const folder of setup.searchPath) {
        const found = await context.get(locate, posix.join(folder, subject.name));
        if (found.kind !== "file") continue;
        // Node's version is among the conditions, so its 100 MB need no hashing.
        if (found.real === setup.nodePath) return "node";
        const program = await context.get(content, found.real);
        if (program.kind !== "file" || program.executable) return contentState(program);
      }
      return ABSENT;
  }
}

export function declaredFiles(context: Context, globs: readonly string[]): Promise<readonly string[]> {
  return context.get(discovery, { searches: [{ folder: ".", globs, hidden: true, followsLinks: true }], exclude: [] });
}

export function contentState(found: Content): string {
  return found.kind === "file" ? `${found.digest}${found.executable ? "x" : ""}` : found.kind;
}

export function entryState(found: Entry): string {
  return found.kind === "link" ? `link ${found.absolute} ${found.target}` : found.kind;
}

export function realState(real: string | null): string {
  return real === null ? ABSENT : `at ${real}`;
}

export function listingState(found: Listing | readonly (readonly [string, string])[]): string {
  return found === null ? ABSENT : digestOf(found);
}
