// One workspace whose packages have different runners, and the runners' own projects.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { manifest, openProject } from "../commands/project.ts";
import { checkout } from "../daemon/fixture.ts";
import { installationsOf } from "../runners/installed.ts";
import { linked, member, SHARED, shared, testOf } from "./workspace.ts";

const command = "test --affected --jobs 2";

function openWithRunners(t, files) {
  const project = openProject(t, files);
  fs.symlinkSync(path.join(checkout, "node_modules"), path.join(project.folder, "node_modules"));
  return project;
}

test("a workspace with all four runners", async (t) => {
  const names = ["jest", "mocha", "node", "vitest"];
  const [adds, subs] = ["add", "sub"].map((of) => names.map((name) => testOf(name, of)));
  const project = openWithRunners(t, {
    "package.json": manifest({ test: "npm test --workspaces --if-present" }, { workspaces: ["packages/*"] }),
    ...shared,
    ...member("jest", "jest", ["add", "sub"]),
    ...member("mocha", "mocha", ["add", "sub"]),
    ...member("node", "node --test", ["add", "sub"]),
    ...member("vitest", "vitest run", ["add", "sub"]),
  });
  project.edit(linked);

  await project.play({
    "the root gives one report": { command, ran: [...adds, ...subs].toSorted() },
    "why finds a shared function's tests in every package": {
      command: `why ${SHARED}:5`,
      has: { executes: subs, loads: adds },
    },
  });
  await t.test("the unchanged answer starts no process, after a restart and from another terminal", async () => {
    await project.check({ command: "daemon stop" });
    await project.check({ command, env: { OLDPWD: "/elsewhere", TERM_SESSION_ID: "2" }, ran: [] });
    const { pid } = await project.json(["daemon", "status"]);
    if (process.platform === "linux") assert.equal(fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), "");
  });
  await project.play({
    "a package covers itself, with the root's verdicts": {
      command,
      folder: "packages/vitest/test",
      ran: [],
      has: { files: [{ path: testOf("vitest") }, { path: testOf("vitest", "sub") }] },
    },
    "an edit to a shared function runs its tests in every package, and no others": [
      { edit: { [SHARED]: ["a - b", "b - a"] }, command: "affected", affected: subs },
      { command, ran: subs, failed: subs },
    ],
  });
});

const PROJECTS = {
  vitest: {
    "package.json": manifest({ test: "vitest run" }, { workspaces: ["packages/*"] }),
    "vitest.config.mjs": `const project = (name) => ({ test: { name, globals: true, include: ["test/*.js"], setupFiles: name + ".js" } });
export default { test: { projects: [project("one"), project("two"), "packages/a"] } };`,
    "packages/a/vitest.config.mjs": `export default { test: { globals: true, globalSetup: "./up.cjs" } };`,
  },
  jest: {
    "package.json": manifest({ test: "jest" }, { workspaces: ["packages/*"] }),
    "jest.config.js": `const project = (name) => ({ displayName: name, testMatch: ["<rootDir>/test/*.js"], setupFiles: ["./" + name + ".js"] });
module.exports = { projects: [project("one"), project("two"), "<rootDir>/packages/a"] };`,
    "packages/a/jest.config.js": `module.exports = { globalSetup: "./up.cjs" };`,
  },
};

for (const [runner, files] of Object.entries(PROJECTS)) {
  for (const { title, open } of installationsOf(runner)) {
    test(`the projects of ${title}`, async (t) => {
      const [BOTH, OWN] = ["test/both.js", "packages/a/own.test.js"];
      await open(t, {
        ...files,
        "packages/a/package.json": JSON.stringify({ name: "a" }),
        "packages/a/up.cjs": `module.exports = () => { process.env.SHOP_UP = "1"; };`,
        "one.js": "globalThis.size = () => 1;",
        "two.js": "globalThis.size = () => 2;",
        [BOTH]: `it("is small", () => { expect(size()).toBeLessThan(3); expect(process.env.SHOP_UP).toBe("1"); });`,
        [OWN]: `it("works", () => {});`,
      }).play({
        "a file runs under each of its projects": [
          {
            command,
            ran: [OWN, BOTH, BOTH],
            has: {
              files: [{ project: undefined }, { project: "one", suite: undefined, cases: [{}] }, { project: "two" }],
            },
          },
          { command, ran: [] },
        ],
        "affected and why name the project that an edit bears on": [
          {
            edit: { "two.js": ["=> 2", "=> 3"] },
            command: "affected",
            has: { tests: [{ path: BOTH, project: "two" }] },
          },
          { command: `why ${BOTH}`, text: /^test.both.js \[two] will run\n.*two.js[^]*\[one] is unaffected/ },
          { command: "why one.js", text: /executed by \(1\):\n  test.both.js \[one]\n$/ },
        ],
        "it runs under that one alone, whose failure the other's pass does not hide": [
          { command, status: 1, text: /^running 1 test \(2 unaffected\)\ntest test.both.js \[two] ... FAILED/ },
          {
            edit: { "two.js": ["=> 3", "=> 2"], "one.js": ["=> 1", "=> 4"] },
            command,
            failed: [BOTH],
            has: { files: [{}, { project: "one", status: "failed" }, { project: "two", cached: true }] },
          },
        ],
        "a package with no script covers its share of the root's suite": {
          command,
          folder: "packages/a",
          has: { files: [{ path: OWN, cached: true }] },
        },
        "another project's global set-up runs as in the full run, and a pass without it is no verdict for that": [
          { edit: { "one.js": ["=> 4", "=> 0"] }, command, ran: [BOTH], failed: [] },
          { edit: { [BOTH]: [`toBe("1")`, "toBe(undefined)"] }, command: `${command} ${BOTH}`, failed: [] },
          { command, failed: [BOTH, BOTH] },
        ],
      });
    });
  }
}

test("a volatile variable that a runner's configuration reads still decides its list", async (t) => {
  await openWithRunners(t, {
    "package.json": manifest({ test: "mocha" }),
    ".mocharc.cjs": `module.exports = { spec: process.env.GITHUB_JOB + ".js" };`,
    "unit.js": "",
    "api.js": "",
  }).play({
    unit: { command: "affected", env: { GITHUB_JOB: "unit" }, affected: ["unit.js"] },
    api: { command: "affected", env: { GITHUB_JOB: "api" }, affected: ["api.js"] },
  });
});

test("a runner gets the NODE_PATH of pnpm's shim", async (t) => {
  const project = openWithRunners(t, {
    "package.json": manifest({ test: "mocha" }),
    "node_modules/.pnpm/node_modules/hoisted/index.js": "exports.ok = true;",
    "test/a.js": `it("finds it", () => require("node:assert").ok(require("hoisted").ok));`,
  });
  const hoisted = path.join(project.root, "node_modules/.pnpm/node_modules");
  const shim = (word) => ({
    "node_modules/.bin/mocha": `#!/bin/sh\nif [ -z "$NODE_PATH" ]; then\n  export NODE_PATH=${word}\nelse\n  export NODE_PATH=${word}:"$NODE_PATH"\nfi\n`,
  });
  await project.play({
    "a hoisted package is found": { edit: shim(`"${hoisted}"`), command, ran: ["test/a.js"] },
    "a relative path means the same": { edit: shim(`"$basedir_abs"/'../.pnpm/node_modules'`), command, ran: [] },
    "and observed": {
      edit: { "node_modules/.pnpm/node_modules/hoisted/index.js": ["true", "false"] },
      command,
      failed: ["test/a.js"],
    },
  });
});

test("a package with no test file ends as its runner would", async (t) => {
  const script = (text) => ({ "packages/empty/package.json": manifest({ test: text }) });
  const project = openWithRunners(t, {
    "package.json": manifest({}, { workspaces: ["packages/*"] }),
    ...shared,
    ...member("a"),
  });
  project.edit(linked);
  await project.play({
    Jest: {
      edit: script("jest"),
      command,
      status: 1,
      has: { steps: [{ label: "packages/empty: jest", status: "failed" }] },
    },
    "Jest, told to pass": { edit: script("jest --passWithNoTests"), command, has: { steps: [] } },
    Mocha: {
      edit: script("mocha"),
      command,
      status: 1,
      has: { steps: [{ label: "packages/empty: mocha", status: "failed" }], files: [{ status: "passed" }] },
    },
  });
});
