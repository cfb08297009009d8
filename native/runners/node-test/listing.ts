// Lists the files that `node --test` runs. The rules changed in Node 21, from folders and names to globs.

import { posix } from "node:path";
import type { Context } from "../../../compiler-db/engine/index.ts";
import { discovery, type Search } from "../../../compiler-db/queries/discovery.ts";
import type { RootPath } from "../../../compiler-db/queries/disk.ts";
import { locate } from "../../../compiler-db/queries/locate.ts";
import { Failure } from "../../failure.ts";
import { toRootPath } from "../../paths.ts";

export interface ListingRules {
  readonly root: string;
  readonly folder: string;
  readonly paths: readonly string[];
  readonly takesGlobs: boolean;
  /** `runner`: the runner finds TypeScript files itself. `added`: Dever adds those that are named as tests. */
  readonly typescript: "runner" | "added";
}

const JAVASCRIPT = "js,mjs,cjs";
const TYPESCRIPT = "ts,mts,cts";
const MAGIC = /[*?[\]{}()!]/;

export async function listTests(context: Context, rules: ListingRules): Promise<readonly RootPath[]> {
  const { root, folder, paths, takesGlobs } = rules;
  const files: RootPath[] = [];
  const searches: Search[] = [];
  const search = (where: string, globs: readonly string[]): void =>
    void searches.push({ folder: toRootPath(root, where), globs, hidden: !takesGlobs, followsLinks: !takesGlobs });

  if (paths.length === 0) search(folder, defaultGlobs(rules, posix.basename(folder)));
  const missing: string[] = [];
  for (const word of paths) {
    const absolute = posix.resolve(folder, word);
    const path = toRootPath(root, absolute);
    const { kind } = await context.get(locate, path);
    if (kind === "folder" && !takesGlobs) search(absolute, defaultGlobs(rules, posix.basename(absolute)));
    else if (kind !== "absent") files.push(path);
    // Node 20 refuses a glob that the shell left alone, and Dever is no stricter than later versions.
    else if (MAGIC.test(word)) search(folder, [word.startsWith("/") ? posix.relative(folder, word) : word]);
    else missing.push(word);
  }
  const found = searches.length > 0 ? await context.get(discovery, { searches, exclude: [] }) : [];
  if (missing.length > 0 && (!takesGlobs || missing.length === paths.length)) {
    throw new Failure(
      "no-tests",
      `The test script names ${missing[0]}, which does not exist. Correct the script or add the file.`,
    );
  }
  // A project that compiles its tests first has them in JavaScript, and must not run each twice.
  const compiled =
    rules.typescript === "added" ? new Set(found.filter((path) => !isTypeScript(path)).map(stem)) : new Set();
  const kept = found.filter((path) => !isTypeScript(path) || !compiled.has(stem(path)));
  return [...new Set([...files, ...kept])].toSorted();
}

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

function defaultGlobs({ takesGlobs, typescript }: ListingRules, folderName: string): string[] {
  const extensions = typescript === "runner" ? `${JAVASCRIPT},${TYPESCRIPT}` : JAVASCRIPT;
  const some = takesGlobs ? "*" : "?*";
  const inTestFolder = !takesGlobs && folderName === "test" ? "*" : "test/**/*";
  return [
    `**/{test,${inTestFolder},test-${some},${some}[._-]test}.{${extensions}}`,
    ...(typescript === "added" ? [`**/?*[._-]test.{${TYPESCRIPT}}`] : []),
  ];
}

function stem(path: RootPath): string {
  return posix.parse(path).name;
}
