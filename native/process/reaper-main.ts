// The reaper. Each line of input lists the live process groups, and the end of input means that their owner is gone.

import { createInterface } from "node:readline";
import { readLogs, recordsOf } from "../trace/logs.ts";
import { killGroup, killTree } from "./kill.ts";
import type { Group } from "./reaper.ts";

let latest = "[]";
createInterface({ input: process.stdin })
  // The owner can die in the middle of a line.
  .on("line", (line) => (latest = line.endsWith("}]") || line === "[]" ? line : latest))
  .on("close", () => reap(JSON.parse(latest) as Group[]));

function reap(groups: readonly Group[]): void {
  for (const { pid } of groups) killTree(pid);
  for (const { traceFolder } of groups) {
    try {
      if (traceFolder) for (const { pid } of recordsOf(readLogs(traceFolder), "detached")) killGroup(pid);
    } catch {
      // The owner had dealt with this trace and removed it.
    }
  }
}
