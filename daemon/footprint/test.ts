// Makes the footprint of a test file from the logs of its run.

import { isAbsolute } from "node:path";
import type { Context } from "../../compiler-db/engine/index.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import { locate } from "../../compiler-db/queries/locate.ts";
import { declaredFiles } from "../../compiler-db/queries/observation.ts";
import { toAbsolute } from "../../native/paths.ts";
import { recordsOf, type Thread } from "../../native/trace/logs.ts";
import type { Config } from "../config.ts";
import { declaredFor } from "../declared.ts";
import type { KnownSetup } from "../setups.ts";
import { inspect } from "../stamp.ts";
import type { Workspace } from "../workspace.ts";
import { observeCaller } from "./caller.ts";
import type { Footprint } from "./draft.ts";
import { checkStamps, observeFiles } from "./files.ts";
import { observeModules } from "./modules.ts";
import { observeOutside } from "./outside.ts";
import { observeResolutions } from "./resolutions.ts";
import { Run } from "./run.ts";

export interface TestRun {
  readonly test: RootPath;
  readonly threads: readonly Thread[];
  readonly config: Config;
  readonly setup: KnownSetup;
}

/** The workspace must have been refreshed since the run ended. */
export async function observeTest(workspace: Workspace, context: Context, testRun: TestRun): Promise<Footprint> {
  const { test, threads, config, setup } = testRun;
  const run = new Run(workspace, context, threads);
  const { draft } = run;
  const declared = declaredFor(config, test);
  const main = threads.filter(({ role }) => role === "test");
  if (threads.length === 0)
    draft.addUntracked("ran without the tracer, since it clones process.env or fs.Stats, or limits Node's permissions");
  else if (recordsOf(main, "end").length === 0) draft.addUntracked("left no complete trace");

  // Node finds the file that it is started with before any resolver can be watched.
  const location = await context.get(locate, test);
  await draft.addPresent({ kind: "real", path: test });
  run.expectStill(test, "entry");
  const entry = toAbsolute(workspace.root, location.kind === "absent" ? test : location.real);
  if (!recordsOf(threads, "load").some(({ path }) => path === entry))
    await draft.addPresent({ kind: "content", path: test });

  await observeFiles(run, await observeModules(run, entry, config, setup.setup.nodeVersion));
  await observeResolutions(run);
  requireStamps(run);
  await observeCaller(run, setup, declared);
  observeOutside(run, test, declared);
  if (declared.files.length > 0) {
    await draft.addPresent({ kind: "declared", globs: declared.files });
    for (const path of await declaredFiles(context, declared.files)) run.expectStill(path, "content");
  }
  run.checkExpected();
  checkStamps(run);
  return draft.finish();
}

/** A runner keeps modules in memory. One whose reading no log tells of could be of any age. */
function requireStamps({ draft, threads }: Run): void {
  const served = recordsOf(threads, "served", "used").map((record) =>
    record.kind === "used" ? record.topic : record.path,
  );
  const read = new Set(served.length > 0 ? recordsOf(threads, "load", "read").map(({ path }) => path) : []);
  for (const path of served.filter(
    (each) => !read.has(each) && isAbsolute(each) && typeof inspect(each) !== "string",
  )) {
    draft.addUntracked(`got ${draft.pathOf(path)} from its runner, which was not seen to read it`);
  }
}
