// Finds the project's root from the caller's folder.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { manifestPatterns, patternsIn } from "../daemon/protocol/workspaces.ts";
import { CommandError } from "./command-error.ts";

/** `folder` and the result are real paths. `given` is the value of `--root`. */
export async function findRoot(folder: string, given?: string): Promise<string> {
  if (given !== undefined) return checkRoot(resolve(folder, given));
  const folders = [folder];
  for (let at = folder; dirname(at) !== at; at = dirname(at)) folders.push(dirname(at));
  const configured = folders.find((at) => existsSync(join(at, "dever.config.json")));
  if (configured !== undefined) return configured;
  const [nearest, ...above] = folders.slice(folders.findIndex((at) => existsSync(join(at, "package.json"))));
  if (nearest === undefined || !existsSync(join(nearest, "package.json"))) {
    const message = `There is no package.json in ${folder} or above it. Run this inside a project, or pass \`--root DIR\`.`;
    throw new CommandError("no-project", message);
  }
  for (const at of above) {
    if (await lists(await workspacePatterns(at), relative(at, nearest).replaceAll(sep, "/"))) return at;
  }
  return nearest;
}

function checkRoot(root: string): string {
  if (["package.json", "dever.config.json"].some((file) => existsSync(join(root, file))))
    return realpathSync.native(root);
  const cause = existsSync(root) ? "has no package.json or dever.config.json" : "does not exist";
  throw new CommandError("no-project", `${root} ${cause}. Pass the project's folder to \`--root\`.`);
}

async function lists(patterns: readonly string[], member: string): Promise<boolean> {
  if (patterns.length === 0) return false;
  const { default: picomatch } = await import("picomatch");
  const matches = (pattern: string): boolean => {
    const glob = pattern.replace(/^!?(\.\/)?/, "").replace(/\/+$/, "");
    return glob !== "" && picomatch.isMatch(member, glob);
  };
  return (
    patterns.some((pattern) => !pattern.startsWith("!") && matches(pattern)) &&
    !patterns.some((pattern) => pattern.startsWith("!") && matches(pattern))
  );
}

async function workspacePatterns(folder: string): Promise<string[]> {
  const pnpm = readText(join(folder, "pnpm-workspace.yaml"));
  const manifest = readText(join(folder, "package.json"));
  if (pnpm === undefined && manifest !== undefined) requireJson(join(folder, "package.json"), manifest);
  return [...(pnpm ? await pnpmPatterns(pnpm) : []), ...(manifest ? manifestPatterns(manifest) : [])];
}

function requireJson(file: string, text: string): void {
  try {
    JSON.parse(text);
  } catch {
    const message = `${file} is not valid JSON, and may be a workspace that lists this package. Correct it, or pass \`--root DIR\`.`;
    throw new CommandError("invalid-manifest", message);
  }
}

async function pnpmPatterns(text: string): Promise<string[]> {
  const { loadAll } = await import("js-yaml");
  try {
    return patternsIn(loadAll(text)[0]);
  } catch {
    // That workspace's daemon says what is wrong with the file.
    return ["**"];
  }
}

function readText(file: string): string | undefined {
  try {
    return existsSync(file) ? readFileSync(file, "utf8").replace(/^\uFEFF/, "") : undefined;
  } catch {
    return undefined;
  }
}
