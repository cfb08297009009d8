// What the client takes from its process and installation: the caller, the cache folder and the build.

import { readFileSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { Caller } from "../daemon/protocol/requests.ts";
import { CommandError } from "./command-error.ts";

const defaultIdleMs: number = 30 * 60 * 1000;

export function currentFolder(): string {
  try {
    return realpathSync.native(process.cwd());
  } catch {
    throw new CommandError("no-project", "The current folder no longer exists. Change to the project's folder.");
  }
}

export function currentCaller(folder: string): Caller {
  const environment: Record<string, string> = {};
  for (const name of Object.keys(process.env)) environment[name] = process.env[name] ?? "";
  return { folder, environment, node: { path: process.execPath, version: process.version } };
}

export function cacheFolder(): string {
  const { DEVER_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (DEVER_CACHE_DIR) return resolve(DEVER_CACHE_DIR);
  if (process.platform === "win32") return join(LOCALAPPDATA || join(homeFolder(), "AppData", "Local"), "dever");
  if (process.platform === "darwin") return join(homeFolder(), "Library", "Caches", "dever");
  return join(XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homeFolder(), ".cache"), "dever");
}

export function idleMs(): number {
  const text = process.env.DEVER_IDLE_MS;
  if (!text) return defaultIdleMs;
  if (/^\d+$/.test(text) && Number(text) > 0) return Math.min(Number(text), 2 ** 31 - 1);
  throw new CommandError("usage", `DEVER_IDLE_MS needs a whole number of milliseconds above 0, not \`${text}\`.`);
}

/** The path of a file beside the client's bundle. */
export function builtFile(name: string): string {
  return join(__dirname, name);
}

export function buildIdentity(): string {
  return readFileSync(builtFile("identity"), "utf8");
}

export function packageVersion(): string {
  const manifest: { version: string } = JSON.parse(readFileSync(builtFile("../package.json"), "utf8"));
  return manifest.version;
}

function homeFolder(): string {
  if (process.platform !== "win32" && process.env.HOME) return resolve(process.env.HOME);
  const { homedir }: typeof import("node:os") = require("node:os");
  return homedir();
}
