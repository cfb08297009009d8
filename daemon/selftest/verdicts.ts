// Invents a test file's verdicts from its static graph, so that selection has footprints to check and no test runs.

import { posix } from "node:path";
import { type Context, type Digest, digestOf } from "../../compiler-db/engine/index.ts";
import { type CodeKey, describeCode } from "../../compiler-db/queries/code.ts";
import { content, type RootPath } from "../../compiler-db/queries/disk.ts";
import type { CallerSubject, ModulePart, NodeObservation, Part, Verdict } from "../../compiler-db/queries/footprint.ts";
import { graph } from "../../compiler-db/queries/graph.ts";
import { imports } from "../../compiler-db/queries/imports.ts";
import { contentState, stateOfCaller } from "../../compiler-db/queries/observation.ts";
import { conditionsOf, type SelectionKey } from "../../compiler-db/queries/selection.ts";
import { Draft } from "../footprint/draft.ts";
import type { KnownSetup } from "../setups.ts";
import type { Workspace } from "../workspace.ts";
import { sampleOf } from "./lots.ts";
import { PROBE_FOLDER, PROBE_LINK } from "./probe.ts";

export interface Invented {
  readonly key: SelectionKey;
  readonly verdict: Omit<Verdict, "parts" | "details">;
  readonly parts: ReadonlyMap<Digest, Part>;
}

export interface Subject {
  readonly test: RootPath;
  readonly setup: KnownSetup;
  /** Nothing for a file that is to count by its bytes. */
  readonly codeKeyOf: (path: RootPath) => CodeKey | undefined;
}

const RECORDED_AT_MS = 1_700_000_000_000;
const MAX_FILES = 100;
const CALLER: readonly CallerSubject[] = [
  { kind: "variable", name: "NODE_ENV" },
  { kind: "program", name: "node" },
  { kind: "environment" },
];

/** Oldest first: one from before each of its modules had a comment edited, and one that holds as the files are. */
export async function inventVerdicts(workspace: Workspace, context: Context, subject: Subject): Promise<Invented[]> {
  const { test, setup, codeKeyOf } = subject;
  const draft = new Draft(workspace.root, context);
  const { files, installed } = await context.get(graph, test);
  for (const path of new Set([...files.filter(codeKeyOf), ...sampleOf(files, MAX_FILES, test)])) {
    const codeKey = codeKeyOf(path);
    const module = codeKey && (await modulePart(context, codeKey));
    if (module) draft.addModule(module);
    else await draft.addPresent({ kind: "content", path });
    const from = posix.dirname(path);
    await draft.addPresent({ kind: "format", path: from });
    await draft.addPresent({ kind: "listing", path: from });
    for (const { specifier, kind, resolution } of (await context.get(imports, path)).edges) {
      const mode = kind === "require" ? "require" : "import";
      if (resolution.kind !== "builtin")
        await draft.addPresent({ kind: "resolution", trail: { from, specifier, mode } });
    }
  }
  for (const path of sampleOf(installed, MAX_FILES, test)) await draft.addPresent({ kind: "content", path });
  for (const kind of ["presence", "entry", "real", "modified"] as const) {
    for (const path of [test, PROBE_LINK]) await draft.addPresent({ kind, path });
  }
  await draft.addPresent({ kind: "declared", globs: [`${PROBE_FOLDER}/**`] });
  for (const each of CALLER) draft.addOfCaller(each, await stateOfCaller(context, each, setup.setup));

  const { parts, size } = draft.finish();
  const key = { test, setup: setup.digest, configuration: digestOf("selftest") };
  const conditions = await conditionsOf(context, key);
  const verdict = {
    status: "passed",
    conditions,
    untracked: [],
    size,
    durationMs: 1,
    recordedAtMs: RECORDED_AT_MS,
  } as const;
  const older = [...parts.values()].map((part) =>
    part.kind === "module" ? { ...part, state: digestOf("older") } : part,
  );
  return [
    { key, verdict, parts: new Map(older.map((part) => [digestOf(part), part])) },
    { key, verdict, parts },
  ];
}

/** As if two functions in three had run, and the test had read the text of the last. */
async function modulePart(context: Context, key: CodeKey): Promise<ModulePart | undefined> {
  const { path, loader } = key;
  const description = await describeCode(context, key);
  if (description.kind === "opaque") return undefined;
  const nodes = description.kind === "tree" ? description.nodes : [];
  const executed = nodes.filter((_, index) => index % 3 !== 2);
  return {
    kind: "module",
    path,
    state: contentState(await context.get(content, path)),
    loader,
    whole: description.kind === "whole" ? description.whole : null,
    executed: executed.map(({ id, digest, name }): NodeObservation => [id, digest, name]),
    texts: nodes
      .slice(1)
      .slice(-1)
      .map(({ id, textDigest, name }): NodeObservation => [id, textDigest, name]),
  };
}
