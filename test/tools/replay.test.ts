// The replay of a tiny history.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { lyingClient, repository, runTool, tinyProject, writeProject } from "./project.ts";

function withHistory(t, first: Record<string, string>, later: Record<string, string>) {
  const root = writeProject(t, { ...first, ".gitignore": "node_modules" });
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"));
  const git = (...words) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...words], { cwd: root });
  git("init", "--quiet");
  for (const files of [{}, later]) {
    for (const [file, text] of Object.entries(files)) writeFileSync(join(root, file), text);
    git("add", ".");
    git("commit", "--quiet", "--message=change");
  }
  return root;
}

test("counts what Dever and the runner's own selection run and miss", (t) => {
  const files = {
    "package.json": '{ "scripts": { "test": "jest" } }',
    "rate.txt": "1",
    "reads.test.js": 'it("reads", () => expect(require("fs").readFileSync("rate.txt", "utf8")).toBe("1"));',
    "other.test.js": 'it("other", () => {});',
  };
  const { status, stdout, stderr } = runTool("replay", [withHistory(t, files, { "rate.txt": "2" }), "--json"]);
  assert.equal(status, 0, stderr);
  const [{ full, dever, own }] = JSON.parse(stdout).commits;
  assert.deepEqual([full.files, full.failed], [2, ["reads.test.js"]]);
  assert.deepEqual([dever.files, dever.missed, dever.differences], [1, [], []]);
  assert.deepEqual([own.files, own.missed], [0, ["reads.test.js"]]);
});

test("prepares each commit, and reports the misses of a client that lies", (t) => {
  const root = withHistory(t, tinyProject, { "yarn.lock": "" });
  const prepare = "if [ -e yarn.lock ]; then rm sums.js; fi";
  const { status, stdout } = runTool("replay", [root, "--cli", lyingClient, "--prepare", prepare]);
  assert.match(stdout, /MISSED by Dever: test\/add\.test\.js[^]*Dever +2 missed/);
  assert.equal(status, 1);
});

test("refuses a folder whose history lies outside it", (t) => {
  const root = writeProject(t, { ...tinyProject, ".git": "gitdir: elsewhere" });
  const { status, stderr } = runTool("replay", [root, "--cli", lyingClient]);
  assert.match(stderr, /is not the top of a git clone/);
  assert.equal(status, 2);
});
