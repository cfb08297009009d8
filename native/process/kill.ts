// Ends a process group, and the groups that its processes have started.

import { readdirSync, readFileSync } from "node:fs";

/** Windows has no groups, so there it ends the one process. */
export function killGroup(pid: number): void {
  send(process.platform === "win32" ? pid : -pid, "SIGKILL");
}

/** For a group whose leader still runs. Only Linux lists a process's children, so elsewhere detached ones are missed. */
export function killTree(pid: number): void {
  const found = new Set([pid]);
  for (const each of found) for (const child of childrenOf(each)) found.add(child);
  for (const each of found) killGroup(each);
}

export function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It is gone already, or leads no group.
  }
}

function childrenOf(pid: number): number[] {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/children`));
    return lists.join(" ").split(/\s+/).filter(Boolean).map(Number);
  } catch {
    return [];
  }
}
