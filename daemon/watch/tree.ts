// Watches the project's own tree, for the files that no footprint names yet. What git ignores is left out.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { watch } from "chokidar";
import ignore, { type Ignore } from "ignore";
import { inspect } from "../stamp.ts";

export interface TreeOptions {
  readonly root: string;
  /** Absent where events serve. */
  readonly pollMs: number | undefined;
  /** It gets an absolute path. */
  readonly onEvent: (path: string, isNew: boolean) => void;
  readonly onError: (error: unknown) => void;
}

export interface Tree {
  readonly ready: Promise<void>;
  close(): Promise<void>;
}

/** With the swap, backup and lock files of Vim, Emacs, JetBrains' editors, Kate and the Finder, and Vite's bundled configuration. */
const NEVER: readonly string[] = [
  ".git node_modules *~ .*.sw? 4913 .#* \\#*# *___jb_*___ *.kate-swp .goutputstream-* .DS_Store *.tmp *.crswap",
  "*.timestamp-*",
].flatMap((line) => line.split(" "));

export function watchTree({ root, pollMs, onEvent, onError }: TreeOptions): Tree {
  const isIgnored = ignoreRules(root);
  const watcher = watch(root, {
    ignored(path, stats) {
      const inside = posix.relative(root, path);
      return inside !== "" && isIgnored(stats?.isDirectory() ? `${inside}/` : inside);
    },
    ignoreInitial: true,
    ignorePermissionErrors: true,
    followSymlinks: false,
    atomic: false,
    ...(pollMs !== undefined && { usePolling: true, interval: pollMs, binaryInterval: pollMs }),
  });
  watcher.on("error", onError).on("all", (kind, path) => onEvent(path, kind === "add" || kind === "addDir"));
  // chokidar drops a change that follows another within 50 ms, and the system's own event for it still comes.
  watcher.on("raw", (kind, name, details) => {
    const watched: unknown = typeof details === "object" && details ? Reflect.get(details, "watchedPath") : undefined;
    if (kind === "change" && typeof watched === "string" && posix.basename(watched) === name) onEvent(watched, false);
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

/** For a path below the root, with a slash after a folder's. As in git, the nearest `.gitignore` that names it decides. */
function ignoreRules(root: string): (path: string) => boolean {
  const never = rulesOf(NEVER);
  const byFolder = new Map<string, Ignore | undefined>();
  return (path) => {
    if (never.ignores(path)) return true;
    for (let folder = posix.dirname(path); ; folder = posix.dirname(folder)) {
      if (!byFolder.has(folder)) byFolder.set(folder, readRules(posix.join(root, folder, ".gitignore")));
      const found = byFolder.get(folder)?.test(folder === "." ? path : path.slice(folder.length + 1));
      if (found?.ignored || found?.unignored) return found.ignored;
      if (folder === ".") return false;
    }
  };
}

function readRules(file: string): Ignore | undefined {
  try {
    const stats = inspect(file);
    return typeof stats !== "string" && stats.isFile()
      ? rulesOf(new TextDecoder().decode(readFileSync(file)))
      : undefined;
  } catch {
    return undefined;
  }
}

function rulesOf(patterns: string | readonly string[]): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}
