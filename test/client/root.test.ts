// Which folder is the root.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findRoot } from "../../client/root.ts";
import { createProject } from "../daemon/fixture.ts";

const member = { "packages/a/package.json": "{}", "packages/a/src/x.js": "" };
const npm = (workspaces) => ({ "package.json": JSON.stringify({ workspaces }) });
const pnpm = (text) => ({ "package.json": "{}", "pnpm-workspace.yaml": text });

for (const [name, files, root] of [
  ["the nearest package", { "package.json": "{}" }, "packages/a"],
  ["a configuration above the package", { "packages/dever.config.json": "{}", ...npm(["packages/*"]) }, "packages"],
  ["a configuration in a member", { "packages/a/dever.config.json": "{}", ...npm(["packages/*"]) }, "packages/a"],
  ["an npm workspace", npm(["./packages/*/"]), ""],
  ["a yarn workspace", npm({ packages: ["packages/**"] }), ""],
  ["a workspace with a byte order mark", { "package.json": '\uFEFF{"workspaces":["packages/a"]}' }, ""],
  ["a workspace that lists others", npm(["apps/*", "", 7]), "packages/a"],
  ["a workspace that excludes it", npm(["packages/*", "!packages/a"]), "packages/a"],
  [
    "a pnpm list",
    pnpm("# all\r\npackages:\r\n  # ours\r\n  - 'apps/*'\r\n\r\n  - packages/* # too\r\nother: 1\r\n"),
    "",
  ],
  ["a pnpm list without indentation", pnpm('packages:\n- "packages/{a,b}"\n'), ""],
  ["a pnpm list in flow style", pnpm("packages: [apps/*, 'packages/*']"), ""],
  ["a pnpm exclusion", pnpm("packages:\n  - packages/*\n  - '!**/a'\n"), "packages/a"],
  ["another pnpm key", pnpm("packages:\n  - apps/* # packages/a\nother:\n  - packages/a\n"), "packages/a"],
]) {
  test(name, async (t) => {
    const project = createProject(t, undefined, { ...member, ...files });
    assert.equal(await findRoot(path.join(project.root, "packages/a/src")), path.join(project.root, root));
  });
}

test("a member, a link and --root all reach the workspace's one daemon", async (t) => {
  const project = createProject(t, undefined, { ...member, ...npm(["packages/*"]) });
  fs.symlinkSync(project.root, path.join(project.folder, "link"));
  const { pid, root } = await project.json(["daemon", "start"], { cwd: path.join(project.root, "packages/a/src") });
  assert.equal(root, project.root);
  assert.equal((await project.json(["daemon", "status", "--root", "link"], { cwd: project.folder })).pid, pid);
});

test("a broken manifest above the package is exit status 2, unless --root says where the root is", async (t) => {
  const project = createProject(t, undefined, { ...member, "package.json": '{ "workspaces": ["packages/*"], }' });
  const cwd = path.join(project.root, "packages/a");
  const { status, report } = await project.run(["test", "--json"], { cwd });
  assert.deepEqual([status, report.error.id], [2, "invalid-manifest"]);
  assert.ok(report.error.message.startsWith(path.join(project.root, "package.json")));
  assert.equal(await findRoot(cwd, "."), cwd);
});

test("no project is exit status 2", async (t) => {
  const project = createProject(t, undefined, {});
  for (const flags of [[], ["--root", "."], ["--root", "missing"]]) {
    const { status, report } = await project.run(["test", "--json", ...flags]);
    assert.deepEqual([status, report.error.id], [2, "no-project"]);
  }
});
