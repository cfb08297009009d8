// This thread's log of trace records.

import { type Effect, LOG_HEAD_BYTES, LOG_SUFFIX, type TraceRecord, type TraceSettings } from "../records.ts";
import { crc32, join, monotonicMs, openSync, stringify, writeSync } from "./originals.ts";

const written = new Set<string>();
const toBytes: (text: string) => Buffer = Buffer.from.bind(Buffer);
/** A length that no log has. */
const SPOILT = 0xffffffff;
const head = new Uint32Array(2);
let length = 0;
let checksum = 0;
let file = "";
let descriptor: number | undefined;
let held: TraceRecord[] | undefined;
let name = "";

/**
 * A child or worker may be killed and its test still pass, so it writes each record at once. The test's own process
 * holds them back, which is quicker: if it dies there is no pass to store.
 */
export function openLog(settings: TraceSettings, threadId: number): void {
  name = `${process.pid}-${threadId}-${monotonicMs()}${LOG_SUFFIX}`;
  if (settings.role === "test") held = [];
  // A runner's worker, or a spare, does not know yet which test it is for.
  if (settings.role !== "test" || !(settings.runner ?? settings.spare)) file = join(settings.folder, name);
}

/** Gives a worker's log its place, and writes what it has so far. */
export function placeLog(folder: string): void {
  file = join(folder, name);
  flushLog();
  held = [];
}

export function record(entry: TraceRecord): void {
  if (held) held[held.length] = entry;
  else write(`${stringify(entry)}\n`);
}

/** True the first time that it sees a key. */
export function isNew(key: string): boolean {
  const { size } = written;
  return written.add(key).size > size;
}

export function recordOnce(entry: TraceRecord): void {
  if (isNew(stringify(entry))) record(entry);
}

/** As `recordOnce`, with the time of the first. */
export function recordFirst(entry: Effect): void {
  if (isNew(stringify(entry))) record({ ...entry, atMs: monotonicMs() });
}

export function untracked(cause: string): void {
  recordOnce({ kind: "untracked", cause });
}

/** Writes what was held back, and holds nothing after. */
export function flushLog(): void {
  if (file === "") return;
  const entries = held;
  held = undefined;
  if (entries?.length) write(`${stringify(entries).slice(1, -1)}\n`);
}

/** A full disk spoils the log, and the test goes on. The head has its room already, and if not, this throws. */
function write(text: string): void {
  if (length === SPOILT) return;
  descriptor ??= openSync(file, "w", 0o600);
  const bytes = toBytes(text);
  try {
    for (let done = 0; done < bytes.length;)
      done += writeSync(descriptor, bytes, done, bytes.length - done, LOG_HEAD_BYTES + length + done);
    length += bytes.length;
    checksum = crc32(bytes, checksum);
  } catch {
    length = SPOILT;
  }
  head[0] = length;
  head[1] = checksum;
  writeSync(descriptor, head, 0, LOG_HEAD_BYTES, 0);
}
