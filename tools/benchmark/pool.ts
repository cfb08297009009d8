// Checks the files that Dever skipped for many edits in few plain runs.
// A file that it skipped for several edits runs once with all of them in place. If it fails, the edits are halved until
// each is alone. So a miss stays hidden only where another edit, for which that file was skipped too, repairs it.

import type { Edit } from "../edits/choose.ts";
import { runPlain } from "./plain.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Bounds, confirm, failuresOf, type Judgement, passesOf } from "./trial.ts";

export interface Unchecked {
  readonly changes: Edit["changes"];
  readonly skipped: readonly string[];
}

export type Findings = Pick<Judgement, "missed" | "flaky">;

interface Span {
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
}

/** One answer for each edit, in their order. */
export async function checkSkipped(sandbox: Sandbox, bounds: Bounds, edits: readonly Unchecked[]): Promise<Findings[]> {
  const findings = edits.map((): Findings => ({ missed: [], flaky: [] }));
  const check = async (pool: readonly (Unchecked & { readonly index: number })[]): Promise<void> => {
    const [first] = pool;
    if (!first) return;
    const only = first.skipped.filter((path) => pool.every(({ skipped }) => skipped.includes(path)));
    const changes = only.length > 0 ? combined(sandbox, pool) : undefined;
    const run = changes && (await sandbox.withChanges(changes, () => runPlain(sandbox, { ...bounds, only })));
    if (pool.length === 1) {
      const suspects = run ? failuresOf(run) : [];
      findings[first.index] = await sandbox.withChanges(first.changes, () => confirm(sandbox, bounds, suspects));
      return;
    }
    // A failure that names no file could be any file's.
    const passed = run && failuresOf(run).every((path) => only.includes(path)) ? passesOf(run) : [];
    const rest = pool.map((edit) => ({ ...edit, skipped: edit.skipped.filter((path) => !passed.includes(path)) }));
    const middle = Math.ceil(rest.length / 2);
    await check(rest.slice(0, middle));
    await check(rest.slice(middle));
  };
  // Edits that skip as many files tend to skip the same ones.
  await check(edits.map((edit, index) => ({ ...edit, index })).toSorted((a, b) => a.skipped.length - b.skipped.length));
  return findings;
}

/** Undefined if two of the edits touch the same place. */
function combined(sandbox: Sandbox, pool: readonly Unchecked[]): Edit["changes"] | undefined {
  const all = pool.flatMap(({ changes }) => Object.entries(changes));
  const result: Record<string, string | null> = {};
  for (const file of new Set(all.map(([name]) => name))) {
    const texts = all.filter(([name]) => name === file).map(([, text]) => text);
    if (texts.length === 1) {
      result[file] = texts[0] ?? null;
      continue;
    }
    if (!texts.every((text) => text !== null)) return undefined;
    let text = sandbox.read(file);
    const spans = texts.map((after) => spanBetween(text, after)).toSorted((a, b) => b.start - a.start);
    if (spans.some(({ end }, at) => end > (spans[at - 1]?.start ?? Infinity))) return undefined;
    for (const { start, end, replacement } of spans) text = text.slice(0, start) + replacement + text.slice(end);
    result[file] = text;
  }
  return result;
}

function spanBetween(before: string, after: string): Span {
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  while (start < shortest && before[start] === after[start]) start += 1;
  let tail = 0;
  while (tail < shortest - start && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return { start, end: before.length - tail, replacement: after.slice(start, after.length - tail) };
}
