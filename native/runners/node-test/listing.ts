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
const OUTPUT_FOLDER = /(^|[/._-])(dist|build|built|out|output|lib|compiled|js|cjs|esm|te?mp)([._-][^/]*)?\//;
const MAGIC = /[*?[\]{}()!]/;

export async function listTests(context: Context, rules: ListingRules): Promise<readonly RootPath[]> {
  const { root, folder, paths, takesGlobs } = rules;
  const files: RootPath[] = [];
  const searches: Search[] = [];
  const additions: Search[] = [];
  const searchOf = (where: string, globs: readonly string[], isWalk: boolean): Search => ({
    folder: toRootPath(root, where),
    globs,
    hidden: isWalk,
    followsLinks: isWalk,
  });
  const searchFolder = (where: string): void => {
    searches.push(searchOf(where, [defaultGlob(rules, posix.basename(where))], !takesGlobs));
    if (rules.typescript === "added") additions.push(searchOf(where, [`**/?*[._-]test.{${TYPESCRIPT}}`], false));
  };

  if (paths.length === 0) searchFolder(folder);
  const missing: string[] = [];
  for (const word of paths) {
    const absolute = posix.resolve(folder, word);
    const path = toRootPath(root, absolute);
    const { kind } = await context.get(locate, path);
    if (kind === "folder" && !takesGlobs) searchFolder(absolute);
    else if (kind !== "absent") files.push(path);
    // Node 20 refuses a glob that the shell left alone, and Dever is no stricter than later versions.
    else if (MAGIC.test(word))
      searches.push(searchOf(folder, [word.startsWith("/") ? posix.relative(folder, word) : word], false));
    else missing.push(word);
  }
  const found = searches.length > 0 ? await context.get(discovery, { searches, exclude: [] }) : [];
  if (missing.length > 0 && (!takesGlobs || missing.length === paths.length)) {
    throw new Failure(
      "no-tests",
      `The test script names ${missing[0]}, which does not exist. Correct the script or add the file.`,
    );
  }
  const listed = [...files, ...found];
  const added = additions.length > 0 ? await context.get(discovery, { searches: additions, exclude: [] }) : [];
  return [...new Set([...listed, ...withoutCompiled(added, listed)])].toSorted();
}

export function isTypeScript(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

function defaultGlob({ takesGlobs, typescript }: ListingRules, folderName: string): string {
  const extensions = typescript === "runner" ? `${JAVASCRIPT},${TYPESCRIPT}` : JAVASCRIPT;
  const some = takesGlobs ? "*" : "?*";
  const inTestFolder = !takesGlobs && folderName === "test" ? "*" : "test/**/*";
  return `**/{test,${inTestFolder},test-${some},${some}[._-]test}.{${extensions}}`;
}

/** A project that compiles its tests first has them in JavaScript, and must not run each twice. */
function withoutCompiled(sources: readonly RootPath[], listed: readonly RootPath[]): RootPath[] {
  const bare = (path: RootPath): string => path.replace(/\.\w+$/, "");
  const beside = new Set(listed);
  const built = new Set(listed.filter((path) => OUTPUT_FOLDER.test(path)).map((path) => posix.basename(bare(path))));
  return sources.filter((path) => !beside.has(path.replace(/ts$/, "js")) && !built.has(posix.basename(bare(path))));
}
