// Owns the socket file: probing it, replacing a dead daemon's, and removing only one's own.

import { once } from "node:events";
import { chmodSync, lstatSync, rmSync } from "node:fs";
import { connect, type Server } from "node:net";

export interface Listener {
  /** False once the file was removed or replaced, after which no client can reach this daemon. */
  isReachable(): boolean;
  remove(): void;
}

export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    // EAGAIN is a full backlog: somebody listens, and is busy.
    socket.on("error", (error: NodeJS.ErrnoException) => resolve(error.code === "EAGAIN"));
  });
}

/** Never close the server: that unlinks the path, which may by then be the next daemon's. */
export async function listen(server: Server, path: string): Promise<Listener> {
  if (process.platform === "win32") {
    await once(server.listen(path), "listening");
    return { isReachable: () => true, remove: () => {} };
  }
  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
  chmodSync(path, 0o600);
  const inode = inodeOf(path);
  const isReachable = (): boolean => inodeOf(path) === inode;
  return {
    isReachable,
    remove: () => {
      if (isReachable()) rmSync(path, { force: true });
    },
  };
}

function inodeOf(path: string): bigint | undefined {
  try {
    return lstatSync(path, { bigint: true }).ino;
  } catch {
    return undefined;
  }
}
