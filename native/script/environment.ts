// The variables that npm gives a script, the same however Dever was started.

import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { scriptText } from "./manifest.ts";
import type { Manifest } from "./manifest.ts";

export interface ScriptContext {
  /** The caller's. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** The absolute folder of `package.json`. */
  readonly folder: string;
  /** The absolute folder of the workspace that lists it. */
  readonly workspaceFolder?: string;
  readonly manifest: Manifest;
  readonly script: string;
  readonly nodePath: string;
  /** Where the user typed the command. */
  readonly initialFolder: string;
}

/** What a package manager, or the shell that it starts, leaves behind. */
const LAUNCHER_VARIABLE = /^(?:npm_.*|_|SHLVL|PNPM_SCRIPT_SRC_DIR|PNPM_PACKAGE_NAME|NODE_RUN_.*)$/;

export function scriptEnvironment(context: ScriptContext): Record<string, string> {
  const { environment, folder, manifest, script, nodePath, initialFolder } = context;
  const result: Record<string, string> = {};
  for (const [name, value] of Object.entries(environment)) {
    if (value !== undefined && !LAUNCHER_VARIABLE.test(name)) result[name] = value;
  }
  const pathName = "PATH" in result ? "PATH" : (Object.keys(result).find((name) => /^path$/i.test(name)) ?? "PATH");
  result[pathName] = [...binFolders(folder), ...ownPath(result[pathName], environment)].join(delimiter);
  const { name, version, config, engines } = manifest;
  flatten({ name, version, config, engines }, "npm_package", result);
  const npmPath = findNpm(nodePath);
  return {
    ...result,
    ...(npmPath !== undefined && { npm_execpath: npmPath }),
    npm_lifecycle_event: script,
    npm_lifecycle_script: scriptText(manifest, script) ?? "",
    npm_package_json: join(folder, "package.json"),
    npm_config_local_prefix: context.workspaceFolder ?? folder,
    npm_node_execpath: nodePath,
    NODE: nodePath,
    INIT_CWD: initialFolder,
    PWD: folder,
    // npm always sets these two. Output is captured, so it would choose no colour.
    COLOR: "0",
    EDITOR: result["EDITOR"] || result["VISUAL"] || "vi",
  };
}

function binFolders(folder: string): string[] {
  const parent = dirname(folder);
  return [join(folder, "node_modules", ".bin"), ...(parent === folder ? [] : binFolders(parent))];
}

/** Each npm on the way put a run of `.bin` folders in front, and ended it with its `node-gyp-bin`. */
function ownPath(path: string | undefined, environment: ScriptContext["environment"]): string[] {
  const prefix = environment["npm_command"] === "exec" ? environment["npm_config_global_prefix"] : undefined;
  const own: string[] = [];
  for (const entry of path ? path.split(delimiter) : []) {
    if (!/[\\/]node-gyp-bin$/.test(entry)) {
      own.push(entry);
      continue;
    }
    while (/[\\/](?:node_modules[\\/]\.bin|yarn--[\d.-]+)$/.test(own.at(-1) ?? "")) own.pop();
    // npx also puts the global folder first when it found the program there.
    if (prefix !== undefined && own.length === 1 && own[0] === join(prefix, "bin")) own.pop();
  }
  return own;
}

function flatten(value: unknown, name: string, into: Record<string, string>): void {
  if (value === null || value === false) into[name] = "";
  else if (typeof value === "string" || typeof value === "number" || value === true) into[name] = String(value);
  else if (typeof value === "object") {
    for (const [key, inner] of Object.entries(value)) flatten(inner, `${name}_${key}`, into);
  }
}

function findNpm(nodePath: string): string | undefined {
  const cli = join("node_modules", "npm", "bin", "npm-cli.js");
  return [join(nodePath, "..", "..", "lib", cli), join(nodePath, "..", cli)].find((path) => existsSync(path));
}
