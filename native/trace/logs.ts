// Reads the logs that the threads of one traced run have left, and tells which of them are damaged.

import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { isRecord } from "./record-shapes.ts";
import { LOG_HEAD_BYTES, LOG_SUFFIX, type TraceRecord } from "./records.ts";

type Start = Extract<TraceRecord, { kind: "start" }>;

export interface Thread extends Omit<Start, "kind"> {
  /** By kind, each in the order of the log. */
  readonly records: ReadonlyMap<string, readonly TraceRecord[]>;
  /** It may have used more than its records say. */
  readonly isDamaged: boolean;
}

interface Log {
  /** Of the lines that have been read. */
  length: number;
  checksum: number;
  readonly records: Map<string, TraceRecord[]>;
}

const UNKNOWN: Start = { kind: "start", role: "child", token: "unknown", pid: 0, timeMs: Infinity };

/** Follows the logs in a folder as they grow. */
export class LogReader {
  readonly #folder: string;
  readonly #logs = new Map<string, Log>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The threads' lists of records grow with each later call. */
  read(): Thread[] {
    try {
      for (const name of readdirSync(this.#folder)) {
        if (name.endsWith(LOG_SUFFIX) && !this.#logs.has(name))
          this.#logs.set(name, { length: 0, checksum: 0, records: new Map() });
      }
    } catch {
      return [{ ...UNKNOWN, records: new Map(), isDamaged: true }];
    }
    return [...this.#logs].map(([name, log]) => {
      const file = join(this.#folder, name);
      // The head may have been read while its thread was writing it.
      const isSound = catchUp(log, file) || catchUp(log, file);
      const [start = UNKNOWN] = (log.records.get("start") ?? []) as Start[];
      return { ...start, records: log.records, isDamaged: !isSound || start === UNKNOWN };
    });
  }
}

export function readLogs(folder: string): Thread[] {
  return new LogReader(folder).read();
}

export function recordsOf<Kind extends TraceRecord["kind"]>(
  threads: readonly Thread[],
  ...kinds: readonly Kind[]
): (TraceRecord & { readonly kind: Kind })[] {
  const lists = threads.flatMap(({ records }) => kinds.map((kind) => records.get(kind) ?? []));
  return ([] as TraceRecord[]).concat(...lists) as (TraceRecord & { readonly kind: Kind })[];
}

/** The text behind a `code` record, unless it has been lost. */
export function readCode(codeFolder: string, hash: string): string | undefined {
  try {
    return readFileSync(join(codeFolder, hash), "utf16le");
  } catch {
    return undefined;
  }
}

/** Takes all the new records or, where the log is damaged, none. A test can spoil its own, by a `toJSON` on every object. */
function catchUp(log: Log, file: string): boolean {
  try {
    const { bytes, checksum } = readFrom(file, log.length);
    if (bytes.length === 0) return checksum === log.checksum;
    if (crc32(bytes, log.checksum) !== checksum) return false;
    const records: unknown[] = JSON.parse(`[${bytes.toString("utf8", 0, bytes.length - 1).replaceAll("\n", ",")}]`);
    if (!records.every(isRecord)) return false;
    for (const record of records) {
      const list = log.records.get(record.kind);
      if (list) list.push(record);
      else log.records.set(record.kind, [record]);
    }
    log.length += bytes.length;
    log.checksum = checksum;
    return true;
  } catch {
    return false;
  }
}

/** Lines beyond the head's length are left out: their thread has not yet done what they tell of. */
function readFrom(file: string, offset: number): { readonly bytes: Buffer; readonly checksum: number | undefined } {
  const descriptor = openSync(file, "r");
  try {
    const head = new Uint32Array(2);
    readSync(descriptor, head, 0, LOG_HEAD_BYTES, 0);
    const [length = 0, checksum] = head;
    if (length < offset || LOG_HEAD_BYTES + length > fstatSync(descriptor).size) throw new Error("The log is cut");
    const bytes = Buffer.allocUnsafe(length - offset);
    readSync(descriptor, bytes, 0, bytes.length, LOG_HEAD_BYTES + offset);
    return { bytes, checksum };
  } finally {
    closeSync(descriptor);
  }
}
