// Has a small process stand by to end this one's process groups, should this one be killed.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { entryPath } from "./entry.ts";

export interface Group {
  readonly pid: number;
  /** Its logs name the groups that were detached from this one. */
  readonly traceFolder: string | undefined;
}

const IDLE_MS = 30_000;

export class Reaper {
  readonly #groups = new Map<number, Group>();
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;

  add(group: Group): void {
    clearTimeout(this.#idle);
    this.#groups.set(group.pid, group);
    this.#child ??= this.#start();
    this.#tell();
  }

  remove(pid: number): void {
    this.#groups.delete(pid);
    this.#tell();
    clearTimeout(this.#idle);
    if (this.#groups.size === 0) this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
  }

  /** Ends every group that is left, and the reaper. */
  async stop(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    clearTimeout(this.#idle);
    if (child?.pid === undefined) return;
    child.stdin?.end();
    await once(child, "exit");
  }

  #tell(): void {
    this.#child?.stdin?.write(`${JSON.stringify([...this.#groups.values()])}\n`);
  }

  #start(): ChildProcess {
    const child = spawn(process.execPath, [entryPath("reaper.cjs")], {
      env: {},
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      if (this.#child === child) this.#child = undefined;
    };
    child.on("error", forget).on("exit", forget);
    child.stdin.on("error", forget);
    return child;
  }
}
