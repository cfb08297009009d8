// Observes the project's modules by the code that ran: function by function where it can, and says so where it cannot.

import { plainCode } from "../../compiler-db/queries/code.ts";
import type { Description, FunctionNode } from "../../compiler-db/queries/description.ts";
import { content } from "../../compiler-db/queries/disk.ts";
import type { ModulePart, NodeObservation } from "../../compiler-db/queries/footprint.ts";
import { contentState } from "../../compiler-db/queries/observation.ts";
import { matchRanges, nodeAround } from "../../native/oxc/match.ts";
import { readCode, recordsOf } from "../../native/trace/logs.ts";
import { portable } from "../../native/trace/portable.ts";
import { type Config, precisionOf } from "../config.ts";
import { Recent } from "../recent.ts";
import { readSource } from "../source.ts";
import { type Load, loadsOf } from "./loads.ts";
import type { Run } from "./run.ts";

type CodeLoad = Extract<Load, { kind: "code" }>;

interface Code {
  /** As V8 ran it. */
  readonly text: string;
  readonly description: Description;
  /** From an offset in the text to one in the description, where they differ. */
  readonly offsetOf?: (offset: number) => number;
}

/** By the digest of the text, since most tests of a suite load the same modules. */
const texts = new Recent<string, string>(500);
const transformed = new Recent<string, Promise<Code>>(500);

/** Gives the absolute paths of the modules that it has observed. The others count by their bytes. */
export async function observeModules(
  run: Run,
  entry: string,
  config: Config,
  nodeVersion: string,
): Promise<Set<string>> {
  const { draft } = run;
  const loads = loadsOf(run, entry);
  const parts = await Promise.all(
    loads.map(async (load) => {
      const path = draft.pathOf(load.path);
      const precision = precisionOf(config, path);
      const wanted = load.kind === "code" && precision !== "bytes";
      const part = wanted ? await partOf(run, load, precision, nodeVersion) : undefined;
      const cause = typeof part === "string" ? part : load.kind === "bytes" ? load.cause : "precision is set to bytes";
      if (typeof part === "object") return part;
      if (cause !== undefined) draft.addFallback({ path, precision: "bytes", cause });
      return undefined;
    }),
  );
  const coarse = [
    ...loads.filter((_, index) => !parts[index]).map(({ path }) => path),
    ...recordsOf(run.threads, "used").map(({ topic }) => topic),
  ];
  const inBytes = new Set(coarse.map((path) => draft.pathOf(path)));
  for (const part of parts) if (part && !inBytes.has(part.path)) draft.addModule(part);
  return new Set(loads.map(({ path }) => path).filter((path) => !inBytes.has(draft.pathOf(path))));
}

/** A string says why only the bytes will do. */
async function partOf(run: Run, load: CodeLoad, precision: string, nodeVersion: string): Promise<ModulePart | string> {
  const { draft } = run;
  const path = draft.pathOf(load.path);
  const state = contentState(await draft.context.get(content, path));
  const { text, description, offsetOf = Number } = await codeOf(run, load, state, nodeVersion);
  if (description.kind === "opaque") return description.cause;

  const ranges: (readonly [number, number])[] = [];
  for (const { length, ranges: ran } of load.scripts) {
    // `import` drops a byte order mark, and `require` leaves it for V8 to skip.
    const shift = length < 0 ? 0 : (load.transform?.length ?? text.length) - length;
    if (shift !== 0 && !(shift === 1 && text.startsWith("\uFEFF"))) return "what V8 ran under its name is not its text";
    if (length < 0 && text.startsWith("\uFEFF")) return "it ran on after its coverage was taken";
    for (const [start, end] of ran) ranges.push([offsetOf(start + shift), offsetOf(end + shift)]);
  }
  const nodes = description.kind === "tree" ? description.nodes : [];
  const read = [
    ...new Set(spansRead(load, text).map(([start, end]) => nodeAround(nodes, offsetOf(start), offsetOf(end)))),
  ];
  if (read.length > 0 && description.kind !== "tree") return "the test reads the text of its functions";

  const matched = load.scripts.length > 0 ? matchRanges(nodes, ranges) : undefined;
  const cause =
    (precision === "module" ? "precision is set to module" : load.lostCoverage) ??
    (description.kind === "whole" ? description.cause : matched ? undefined : "its coverage matches no function");
  if (cause !== undefined) draft.addFallback({ path, precision: "module", cause });
  return {
    kind: "module",
    path,
    state,
    loader: load.transform?.loader ?? null,
    whole: cause === undefined ? null : description.whole,
    executed: observationsOf(nodes, cause === undefined ? (matched ?? []) : [], "digest"),
    texts: observationsOf(nodes, read, "textDigest"),
  };
}

async function codeOf({ workspace, draft }: Run, load: CodeLoad, state: string, nodeVersion: string): Promise<Code> {
  if (load.transform) {
    const { hash } = load.transform;
    const key = hash + nodeVersion;
    const text = transformed.get(key) ? "" : readCode(workspace.codeFolder, hash);
    if (text === undefined) return { text: "", description: { kind: "opaque", cause: "the code that ran was lost" } };
    return transformed.obtain(key, async () => {
      const { text: described, offsetOf } = portable(text, workspace.root);
      return { text, offsetOf, description: await workspace.describe(described, nodeVersion) };
    });
  }
  const path = draft.pathOf(load.path);
  const description = await draft.context.get(plainCode, { path, nodeVersion });
  if (description.kind === "opaque") return { text: "", description };
  const source = texts.get(state) === undefined ? readSource(workspace, path) : undefined;
  if (typeof source === "object" && contentState(source.content) === state) texts.obtain(state, () => source.text);
  const text = texts.get(state);
  return text === undefined
    ? { text: "", description: { kind: "opaque", cause: "it changed" } }
    : { text, description };
}

/** V8 does not say whose text `toString` gave, so every place where such a text could lie counts. */
function spansRead(load: CodeLoad, text: string): (readonly [start: number, end: number])[] {
  const found: [number, number][] = [];
  for (const { prefix, length } of load.texts) {
    for (let at = text.indexOf(prefix); at >= 0 && at + length <= text.length; at = text.indexOf(prefix, at + 1)) {
      found.push([at, at + length]);
    }
  }
  return found;
}

function observationsOf(
  nodes: readonly FunctionNode[],
  indexes: readonly number[],
  by: "digest" | "textDigest",
): NodeObservation[] {
  const chosen = indexes.flatMap((index) => nodes[index] ?? []).toSorted((a, b) => (a.id < b.id ? -1 : 1));
  return chosen.map((node) => [node.id, node[by], node.name]);
}
