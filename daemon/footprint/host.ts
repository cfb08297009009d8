// Makes the footprint of a host: all that it has read, but for the text of the files that it transformed.

import type { Context } from "../../compiler-db/engine/index.ts";
import { recordsOf, type Thread } from "../../native/trace/logs.ts";
import type { Workspace } from "../workspace.ts";
import type { Footprint } from "./draft.ts";
import { checkStamps, observeFiles } from "./files.ts";
import { hasEffects } from "./outside.ts";
import { observeResolutions } from "./resolutions.ts";
import { Run } from "./run.ts";

/** A host's variables need no observing, since it serves one setup. */
export async function observeHost(
  workspace: Workspace,
  context: Context,
  threads: readonly Thread[],
  asked: ReadonlySet<string>,
): Promise<Footprint & { readonly hasEffects: boolean }> {
  // The host asks for a file in that file's own name. One that another module asked for is part of the host itself.
  const own = new Set(
    recordsOf(threads, "resolve").flatMap(({ importer, result }) => (importer === result ? [] : [result])),
  );
  const loads = recordsOf(threads, "load");
  const general = new Set(loads.flatMap(({ path, topic }) => (topic === undefined ? [path] : [])));
  const served = loads.flatMap(({ path, topic }) => (topic === undefined || general.has(path) ? [] : [path]));
  const resolvedByNode = new Set([...asked].filter((path) => !own.has(path)));
  const targets = new Set([...resolvedByNode, ...served]);
  const run = new Run(workspace, context, threads);
  await observeFiles(run, targets);
  await observeResolutions(run, resolvedByNode);
  run.checkExpected();
  checkStamps(run, targets);
  return { ...run.draft.finish(), hasEffects: hasEffects(run, threads, Infinity) };
}
