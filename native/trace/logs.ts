// Reads the logs that the threads of one traced run have left.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TraceRecord } from "./records.ts";

type Start = Extract<TraceRecord, { kind: "start" }>;

export interface Thread extends Omit<Start, "kind"> {
  /** By kind, each in the order of the log. */
  readonly records: ReadonlyMap<string, readonly TraceRecord[]>;
}

export function readLogs(folder: string): Thread[] {
  return readdirSync(folder).flatMap((name) => {
    const text = readFileSync(join(folder, name), "utf8");
    // A thread that was killed in the middle of a line had not yet done what the line tells of.
    const lines = text.slice(0, Math.max(text.lastIndexOf("\n"), 0));
    const [start, ...records] = parse(lines);
    const byKind = new Map<string, TraceRecord[]>();
    for (const record of records) {
      const list = byKind.get(record.kind);
      if (list) list.push(record);
      else byKind.set(record.kind, [record]);
    }
    return start?.kind === "start" ? [{ ...start, records: byKind }] : [];
  });
}

/** A test can spoil its own log, by a `toJSON` on every object. With the log missing, the test is untracked. */
function parse(lines: string): TraceRecord[] {
  try {
    return JSON.parse(`[${lines.replaceAll("\n", ",")}]`) as TraceRecord[];
  } catch {
    return [];
  }
}

export function recordsOf<Kind extends TraceRecord["kind"]>(
  threads: readonly Thread[],
  ...kinds: readonly Kind[]
): (TraceRecord & { readonly kind: Kind })[] {
  const lists = threads.flatMap(({ records }) => kinds.map((kind) => records.get(kind) ?? []));
  return ([] as TraceRecord[]).concat(...lists) as (TraceRecord & { readonly kind: Kind })[];
}

/** The text behind a `code` record. */
export function readCode(codeFolder: string, hash: string): string {
  return readFileSync(join(codeFolder, hash), "utf16le");
}
