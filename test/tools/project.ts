// Writes a temporary project, and runs a tool as its npm script would.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";

export const repository = join(import.meta.dirname, "../..");
export const lyingClient = join(import.meta.dirname, "stand-in-client.mjs");

export function writeProject(t: TestContext, files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "dever-tools-"));
  t.after(() => rmSync(root, { recursive: true, force: true }));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return root;
}

export function runTool(name: string, words: string[], env: Record<string, string> = {}) {
  return spawnSync(process.execPath, ["--import", "tsx", `tools/${name}.ts`, ...words], {
    cwd: repository,
    env: { ...process.env, ...env },
    encoding: "utf8",
    timeout: 180_000,
  });
}

export const tinyProject = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "sums.js": "export function add(a, b = 1) { return a + b; }\nexport function double(a) { return a * 2; }\n",
  "test/add.test.js": 'import { add } from "../sums.js"; if (add(2) !== 3) throw new Error("wrong");',
  "test/double.test.js": 'import { double } from "../sums.js"; if (double(3) !== 6) throw new Error("wrong");',
};
