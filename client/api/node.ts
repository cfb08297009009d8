// Finds the Node that a project's daemon and tests run on.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Caller } from "../../daemon/protocol/requests.ts";
import { DeverError } from "./error.ts";
import type { ProjectOptions } from "./options.ts";

const answerLimitMs: number = 20_000;

export async function nodeOf({ node, env }: ProjectOptions, folder: string): Promise<Caller["node"]> {
  if (node === undefined && !process.versions.electron) return { path: process.execPath, version: process.version };
  // An editor's own binary would open a window.
  const program = node ?? "node";
  try {
    const words = ["-p", "JSON.stringify({ path: process.execPath, version: process.version })"];
    const options = { cwd: folder, env: { ...(env ?? process.env), NODE_OPTIONS: "" }, timeout: answerLimitMs };
    const found: Caller["node"] = JSON.parse((await promisify(execFile)(program, words, options)).stdout);
    return found;
  } catch (error) {
    const message = `\`${program}\` does not run as Node. Give the option \`node\` the path of a Node binary.`;
    throw new DeverError("no-node", message, { cause: error });
  }
}
