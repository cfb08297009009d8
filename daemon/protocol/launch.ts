// How a client starts a daemon's process, and how either side tells that one is gone.

import { readFileSync } from "node:fs";

/** The daemon's only argument, as JSON. */
export interface Launch {
  readonly root: string;
  readonly stateFolder: string;
  /** A private daemon has a socket of its own, and lives until its standard input ends. */
  readonly mode: "shared" | "private";
  readonly idleMs: number;
  readonly removeStore: boolean;
}

/** One line of JSON on `readinessDescriptor`. The socket may be that of a daemon that started first. */
export type Readiness =
  | { readonly kind: "ready"; readonly socket: string }
  | { readonly kind: "failure"; readonly id: string; readonly message: string };

export const readinessDescriptor: number = 3;

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  try {
    // In a container whose first process reaps nothing, an ended daemon stays a zombie for good.
    return !/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
}
