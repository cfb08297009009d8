// Finds the packages that a workspace lists, from the disk as it is now.

import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import { Failure } from "../../native/failure.ts";
import { type Manifest, parseManifest } from "../manifest.ts";
import { manifestPatterns, pnpmPatterns } from "../protocol/workspaces.ts";
import { inspect } from "../stamp.ts";
import type { Workspace } from "../workspace.ts";

export interface Package {
  readonly folder: RootPath;
  readonly manifest: Manifest;
}

/** The file that lists the packages. */
export type Listing = "package.json" | "pnpm-workspace.yaml";

const MAX_FOLDERS = 200_000;

/** It serves one command, and reads nothing until it is asked. */
export class Packages {
  readonly #workspace: Pick<Workspace, "root" | "disk">;
  readonly #listed = new Map<Listing, readonly Package[]>();

  constructor(workspace: Pick<Workspace, "root" | "disk">) {
    this.#workspace = workspace;
  }

  text(path: RootPath): string | undefined {
    return this.#workspace.disk
      .read(path)
      ?.bytes.toString()
      .replace(/^\uFEFF/, "");
  }

  /** A folder with no manifest has no scripts. */
  at(folder: RootPath): Package {
    const path = posix.join(folder, "package.json");
    return { folder, manifest: parseManifest(this.text(path) ?? "{}", path) };
  }

  isFolder(folder: RootPath): boolean {
    const stats = inspect(join(this.#workspace.root, folder));
    return typeof stats !== "string" && stats.isDirectory();
  }

  /** Undefined where the root is no workspace. */
  get listing(): Listing | undefined {
    const yaml = pnpmPatterns(this.text("pnpm-workspace.yaml") ?? "");
    if (yaml.patterns.length > 0 || !yaml.isPlain) return "pnpm-workspace.yaml";
    return this.#patterns("package.json").length > 0 ? "package.json" : undefined;
  }

  /** In npm's order: by pattern, then by name. The root is not among them. */
  all(listing: Listing = this.listing ?? "package.json"): readonly Package[] {
    const known = this.#listed.get(listing);
    if (known) return known;
    const { wanted, isUnwanted } = splitPatterns(this.#patterns(listing));
    const folders = wanted.flatMap((glob) => this.#matching(glob).toSorted((a, b) => a.localeCompare(b, "en")));
    const found = [...new Set(folders)]
      .filter((folder) => folder !== "." && !isUnwanted(folder) && this.#hasManifest(folder, listing))
      .map((folder) => this.at(folder));
    this.#listed.set(listing, found);
    return found;
  }

  /** The innermost package that holds a folder. */
  holding(folder: RootPath): Package | undefined {
    const listing = folder === "." || /^(?:\.\.(?:\/|$)|\/)/.test(folder) ? undefined : this.listing;
    if (listing === undefined) return undefined;
    return this.all(listing)
      .filter((each) => `${folder}/`.startsWith(`${each.folder}/`))
      .toSorted((a, b) => b.folder.length - a.folder.length)[0];
  }

  #patterns(listing: Listing): readonly string[] {
    const text = this.text(listing) ?? "";
    if (listing === "package.json") return manifestPatterns(text);
    const { patterns, isPlain } = pnpmPatterns(text);
    if (isPlain) return patterns;
    throw new Failure(
      "invalid-workspace",
      `Dever reads \`packages\` in ${listing} only as a list of strings, with no anchors, tags or escapes. Write each as - "packages/*".`,
    );
  }

  #hasManifest(folder: RootPath, listing: Listing): boolean {
    const has = (name: string): boolean => existsSync(join(this.#workspace.root, folder, name));
    if (has("package.json")) return true;
    const other = listing === "pnpm-workspace.yaml" ? ["package.yaml", "package.json5"].find(has) : undefined;
    if (other === undefined) return false;
    throw new Failure("invalid-workspace", `Dever cannot read ${folder}/${other}. Write it as package.json.`);
  }

  #matching(glob: string): RootPath[] {
    const { base, glob: rest } = picomatch.scan(glob, { unescape: true });
    if (rest === "") return [posix.join(base, ".")];
    const matches = picomatch(glob);
    const maxDepth = rest.includes("**") ? Infinity : rest.split("/").length;
    const takesHidden = /(?:^|[/{,(|])\./.test(rest);
    const pending = [{ folder: base || ".", depth: 0 }];
    for (const { folder, depth } of pending) {
      if (depth >= maxDepth || !this.isFolder(folder)) continue;
      for (const entry of readdirSync(join(this.#workspace.root, folder), { withFileTypes: true })) {
        if (entry.name === "node_modules" || (entry.name.startsWith(".") && !takesHidden)) continue;
        // As in npm, `**` matches a link and does not go through it.
        const below = entry.isSymbolicLink() && maxDepth === Infinity ? Infinity : depth + 1;
        if (entry.isDirectory() || entry.isSymbolicLink())
          pending.push({ folder: posix.join(folder, entry.name), depth: below });
      }
      if (pending.length > MAX_FOLDERS)
        throw new Failure(
          "invalid-workspace",
          `The workspace's "${glob}" covers over ${MAX_FOLDERS} folders. Narrow it.`,
        );
    }
    return pending.map(({ folder }) => folder).filter((folder) => matches(folder));
  }
}

/** As in npm, a later pattern that a negation covers cancels that negation. */
function splitPatterns(patterns: readonly string[]): { wanted: string[]; isUnwanted: (folder: string) => boolean } {
  const wanted: string[] = [];
  let unwanted: string[] = [];
  for (const pattern of patterns) {
    const marks = /^!*/.exec(pattern)?.[0].length ?? 0;
    const glob = pattern
      .slice(marks)
      .replaceAll("\\", "/")
      .replace(/^\.?\/+|\/+$/g, "");
    if (glob === "") continue;
    if (marks % 2 === 1) unwanted.push(glob);
    else {
      unwanted = unwanted.filter((negation) => !picomatch.isMatch(glob, negation));
      wanted.push(glob);
    }
  }
  return { wanted, isUnwanted: picomatch(unwanted, { dot: true }) };
}
