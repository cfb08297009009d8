// Gives each daemon process an empty folder, and clears up after those that were killed.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "./protocol/launch.ts";
import { socketPath, stateFiles } from "./protocol/state-folder.ts";

/** Call it before listening: a dead daemon may have had this process's id. */
export function createScratchFolder(stateFolder: string): string {
  const { scratch } = stateFiles(stateFolder);
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  for (const pid of readdirSync(scratch).map(Number)) {
    if (pid > 0 && (pid === process.pid || !isAlive(pid))) removeScratchFolder(stateFolder, pid);
  }
  const folder = join(scratch, String(process.pid));
  mkdirSync(folder, { mode: 0o700 });
  return folder;
}

/** Also removes the socket that the process had, if it was a private daemon. */
export function removeScratchFolder(stateFolder: string, pid: number): void {
  try {
    if (process.platform !== "win32") rmSync(socketPath(stateFolder, pid), { force: true });
    rmSync(join(stateFiles(stateFolder).scratch, String(pid)), { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // The next daemon to start tries again.
  }
}
