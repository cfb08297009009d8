// Finds processes, and reads their memory and CPU time, in Linux's /proc.

import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as nextPoll } from "node:timers/promises";

export interface Process {
  readonly pid: number;
  readonly parent: number;
  /** With the id, it tells a process from a later one. */
  readonly startTicks: number;
  readonly words: string;
}

const EXIT_LIMIT_MS = 20_000;

/** These processes and all below them. */
export function treeOf(tops: readonly number[]): Process[] {
  const all = allProcesses();
  const found = all.filter(({ pid }) => tops.includes(pid));
  for (const { pid } of found) found.push(...all.filter((each) => each.parent === pid && !tops.includes(each.pid)));
  return found;
}

/** Waits for the end of `known`, and of all that work in `folder` or name it. Gives those that stay. */
export async function leftBehind(known: readonly Process[], folder?: string): Promise<Process[]> {
  const isOurs = ({ pid, startTicks, words }: Process): boolean =>
    known.some((each) => each.pid === pid && each.startTicks === startTicks) ||
    (folder !== undefined && (words.includes(folder) || orEmpty(readlinkSync, `/proc/${pid}/cwd`).startsWith(folder)));
  // A process that is not this one's child sends no event when it ends.
  for (const deadline = Date.now() + EXIT_LIMIT_MS; ; await nextPoll(20)) {
    const left = allProcesses().filter(isOurs);
    if (left.length === 0 || Date.now() > deadline) return left;
  }
}

/** `Pss_Anon` leaves out mapped files, such as Node itself and the store. */
export function memoryBytes({ pid }: Process, field: "Pss_Anon" | "Rss"): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0) * 1024;
}

/** Over all its threads: how long it has run, and how often it has gone to sleep. */
export function activityOf({ pid }: Process): { readonly cpuMs: number; readonly wakeUps: number } {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`);
  const sum = (file: string, pattern: RegExp): number =>
    threads.reduce((total, thread) => total + Number(pattern.exec(text(`${thread}/${file}`))?.[1] ?? 0), 0);
  return { cpuMs: sum("schedstat", /^(\d+)/) / 1e6, wakeUps: sum("status", /^voluntary_ctxt_switches:\s+(\d+)/m) };
}

function allProcesses(): Process[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? text(`/proc/${name}/stat`) : "";
    // The fields from the third on. The second is a name that can hold anything.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (stat === "" || /[ZX]/.test(fields[0] ?? "")) return [];
    const words = text(`/proc/${name}/cmdline`).replaceAll("\0", " ");
    return [{ pid: Number(name), parent: Number(fields[1]), startTicks: Number(fields[19]), words }];
  });
}

function text(file: string): string {
  return orEmpty((path) => readFileSync(path, "utf8"), file);
}

/** A process can end between any two reads. */
function orEmpty(read: (path: string) => string, path: string): string {
  try {
    return read(path);
  } catch {
    return "";
  }
}
