// Finds the globs in `inputs` that match nothing, since a misspelt one hides a change.

import { splitGlobs } from "../../compiler-db/queries/globs.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import { declaredFiles } from "../../compiler-db/queries/observation.ts";
import { matchesAny, withFolders } from "../declared.ts";
import type { Request } from "../suite.ts";

/** `tests` is undefined where the command does not cover them all. */
export async function inputNotices(request: Request, tests: readonly RootPath[] | undefined): Promise<string[]> {
  const { workspace, plan, signal } = request;
  const notices: string[] = [];
  for (const [index, entry] of plan.config.inputs.entries()) {
    const name = `dever.config.json: inputs[${index}]`;
    if (tests && !tests.some((test) => matchesAny(entry.tests, test))) notices.push(`${name}.tests matches no test.`);
    for (const glob of splitGlobs(entry.files).wanted) {
      const found = await workspace.database.read((context) => declaredFiles(context, withFolders([glob])), { signal });
      if (found.length === 0) notices.push(`${name}.files has "${glob}", which matches no file from the root.`);
    }
  }
  return notices;
}
