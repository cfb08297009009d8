// Reads the logs that the threads of one traced run have left.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { TraceRecord } from "./records.ts";

type Start = Extract<TraceRecord, { kind: "start" }>;

export interface Thread extends Omit<Start, "kind"> {
  /** By kind, each in the order of the log. */
  readonly records: ReadonlyMap<string, readonly TraceRecord[]>;
}

/** Follows the logs in a folder as they grow. */
export class LogReader {
  readonly #folder: string;
  readonly #logs = new Map<string, { offset: number; records: Map<string, TraceRecord[]> }>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The threads' lists of records grow with each later call. */
  read(): Thread[] {
    const names = readdirSync(this.#folder).filter((name) => name.endsWith(".jsonl"));
    return names.flatMap((name) => {
      const log = this.#logs.get(name) ?? { offset: 0, records: new Map<string, TraceRecord[]>() };
      this.#logs.set(name, log);
      const bytes = readFileSync(join(this.#folder, name));
      // A thread that is in the middle of a line, or was killed there, has not yet done what the line tells of.
      const end = bytes.lastIndexOf("\n");
      for (const record of end > log.offset ? parse(bytes.toString("utf8", log.offset, end)) : []) {
        const list = log.records.get(record.kind);
        if (list) list.push(record);
        else log.records.set(record.kind, [record]);
      }
      log.offset = end + 1;
      const start = log.records.get("start")?.[0];
      return start?.kind === "start" ? [{ ...start, records: log.records }] : [];
    });
  }
}

export function readLogs(folder: string): Thread[] {
  return new LogReader(folder).read();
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
