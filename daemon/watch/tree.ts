// Watches the project's own tree, for the files that no footprint names yet. What git ignores is left out.

import { posix } from "node:path";
import { watch } from "chokidar";
import ignore from "ignore";

export interface TreeOptions {
  readonly root: string;
  readonly gitignore: string;
  /** Absent where events serve. */
  readonly pollMs: number | undefined;
  /** It gets an absolute path. */
  readonly onEvent: (path: string) => void;
  readonly onError: (error: unknown) => void;
}

export interface Tree {
  readonly ready: Promise<void>;
  close(): Promise<void>;
}

/** With the swap, backup and lock files of Vim, Emacs, JetBrains' editors, Kate and the Finder. */
const NEVER: readonly string[] = [
  ".git node_modules *~ .*.sw? 4913 .#* \\#*# *___jb_*___ *.kate-swp .goutputstream-* .DS_Store *.tmp *.crswap",
].flatMap((line) => line.split(" "));

export function watchTree({ root, gitignore, pollMs, onEvent, onError }: TreeOptions): Tree {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(gitignore).add(NEVER);
  const watcher = watch(root, {
    ignored(path, stats) {
      const inside = posix.relative(root, path);
      return inside !== "" && rules.ignores(stats?.isDirectory() ? `${inside}/` : inside);
    },
    ignoreInitial: true,
    ignorePermissionErrors: true,
    followSymlinks: false,
    atomic: false,
    ...(pollMs !== undefined && { usePolling: true, interval: pollMs, binaryInterval: pollMs }),
  });
  watcher.on("error", onError).on("all", (_, path) => onEvent(path));
  // chokidar drops a change that follows another within 50 ms, and the system's own event for it still comes.
  watcher.on("raw", (kind, name, details) => {
    const watched: unknown = typeof details === "object" && details ? Reflect.get(details, "watchedPath") : undefined;
    if (kind === "change" && typeof watched === "string" && posix.basename(watched) === name) onEvent(watched);
  });
  return {
    ready: new Promise((resolve) => watcher.on("ready", resolve).on("error", () => resolve())),
    async close() {
      const closing = watcher.close().catch(() => undefined);
      // Closing removes every listener, and an error that is still on its way would then be thrown.
      watcher.on("error", () => undefined);
      await closing;
    },
  };
}
