// Gathers the facts that one resolution finds on the disk. Its methods take absolute paths, and it keeps none.

import { type Context, type Digest, digestOf } from "../engine/index.ts";
import type { RootPath } from "./disk.ts";
import { locate, type Location } from "./locate.ts";
import { manifest, type Manifest, otherFields, packageFolder } from "./manifest.ts";
import { toAbsolute, toRootPath } from "./paths.ts";

export interface Trail {
  readonly digest: Digest;
  /** The real path of every file that the resolution can end at. */
  readonly files: readonly RootPath[];
  /** The real path of every package.json that it can read. */
  readonly manifests: readonly RootPath[];
}

export interface Package {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** `import` stops looking for a package.json at any folder whose name ends in `node_modules`, and `require` does not. */
const UNCERTAIN_BOUNDARY = /[^/]node_modules(?:\/|$)/;

export function hasUncertainScope(folder: string): boolean {
  return UNCERTAIN_BOUNDARY.test(folder);
}

/** Only what is present becomes a fact. An absent candidate adds one by appearing, and their number depends on depth. */
export class Search {
  readonly #context: Context;
  readonly #root: string;
  readonly #fields: readonly string[];
  readonly #facts: (readonly (string | null)[])[] = [];
  readonly #files = new Set<RootPath>();
  readonly #manifests = new Set<RootPath>();
  #isCertain = true;

  constructor(context: Context, root: string, fields: readonly string[] = []) {
    this.#context = context;
    this.#root = root;
    this.#fields = fields;
  }

  /** False once versions of Node may have gone different ways. No later candidate then ends the search. */
  get isCertain(): boolean {
    return this.#isCertain;
  }

  get files(): readonly RootPath[] {
    return [...this.#files];
  }

  doubt(): void {
    this.#isCertain = false;
  }

  note(kind: string, path: string, ...details: readonly (string | null)[]): void {
    this.#facts.push([kind, toRootPath(this.#root, path), ...details]);
  }

  /** Adds no fact: a folder counts through what is found in it. */
  async isFolder(path: string): Promise<boolean> {
    return (await this.#locate(path)).kind === "folder";
  }

  /** Tries the candidates in order, and says whether one of them is certain to win. */
  async tryFiles(candidates: readonly string[]): Promise<boolean> {
    for (const candidate of candidates) {
      const location = await this.#locate(candidate);
      if (location.kind === "absent" || location.kind === "folder") continue;
      this.note(location.kind, candidate, location.real);
      this.#files.add(location.real);
      // Node takes a FIFO for a file and a socket for a folder.
      if (location.kind === "file" && this.#isCertain) return true;
    }
    return false;
  }

  /** For a path that has no alternative, where a folder gives another error than nothing does. */
  async tryExactly(path: string): Promise<void> {
    if (await this.isFolder(path)) this.note("folder", path);
    else await this.tryFiles([path]);
  }

  async manifestIn(folder: string): Promise<Manifest | null> {
    const found = await this.#context.get(manifest, toRootPath(this.#root, folder));
    if (!found) return null;
    this.#manifests.add(found.real);
    for (const [name, value] of await otherFields(this.#context, found, this.#fields)) {
      this.note("field", folder, name, JSON.stringify(value));
    }
    if (found.flaw !== null) {
      this.note("flaw", folder, found.flaw);
      this.doubt();
    }
    return found;
  }

  /** The paths that a bundler may take in place of `main`. */
  async otherMains(found: Manifest): Promise<string[]> {
    const values = await otherFields(this.#context, found, this.#fields);
    return values.flatMap(([, value]) => (typeof value === "string" ? value : []));
  }

  async packageAround(folder: string): Promise<Package | undefined> {
    const path = await this.#context.get(packageFolder, toRootPath(this.#root, folder));
    if (path === null) return undefined;
    if (hasUncertainScope(folder)) this.doubt();
    const absolute = toAbsolute(this.#root, path);
    const found = await this.manifestIn(absolute);
    return found ? { folder: absolute, manifest: found } : undefined;
  }

  finish(): Trail {
    return { digest: digestOf(this.#facts), files: this.files, manifests: [...this.#manifests] };
  }

  #locate(path: string): Promise<Location> {
    return this.#context.get(locate, toRootPath(this.#root, path));
  }
}
