// Plants each kind of violation of the folders' rules, beside code that keeps them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runTool, writeProject } from "./project.ts";

const forbidden = {
  "compiler-db/engine/static.ts": 'import "../../native/a.ts";',
  "compiler-db/queries/type.ts": 'import type { A } from "../../daemon/a.ts";',
  "compiler-db/queries/disk.ts": 'import "node:fs/promises";',
  "compiler-db/queries/bare.ts": 'import "os";',
  "compiler-db/queries/child.ts": 'await import("node:child_process");',
  "compiler-db/queries/package.ts": 'import "oxc-resolver";',
  "compiler-db/queries/variable.ts": "export const home = process.env.HOME;",
  "compiler-db/queries/shorthand.ts": "export const world = { process };",
  "compiler-db/queries/clock.ts": "export const now = new Date();",
  "compiler-db/rules/global.ts": "export const world = globalThis.process;",
  "native/dynamic.ts": "await import(`../daemon/a.ts`);",
  "native/inline-type.ts": 'export type A = import("../client/a.ts").A;',
  "native/required.ts": 'require("../snapshots/a.ts");',
  "snapshots/all.ts": 'export * from "../native/a.ts";',
  "daemon/named.ts": 'export { a } from "../client/a.ts";',
  "daemon/tool.ts": 'import "../tools/build.ts";',
  "daemon/computed.ts": "await import(process.argv[2]);",
  "daemon/protocol/up.ts": 'import "../server.ts";',
  "daemon/protocol/across.ts": 'import type { A } from "../../compiler-db/a.ts";',
  "client/daemon.ts": 'import "../daemon/protocol/../server.ts";',
  "client/by-name.ts": 'import "dever-client/compiler-db";',
  "client/broken.ts": "import {",
};

const allowed = {
  "compiler-db/engine/store.ts": 'import "node:fs"; import "lmdb";',
  "compiler-db/queries/pure.ts": 'import "node:path"; import "../engine/a.ts"; ({ process: "Date" }).process;',
  "native/loader.ts": 'import "../compiler-db/a.ts"; await import(process.argv[2]);',
  "snapshots/render.ts": 'import "../compiler-db/a.ts";',
  "daemon/main.ts": 'import "../native/a.ts"; import "../snapshots/a.ts"; import "./protocol/a.ts";',
  "client/main.ts": 'import "../daemon/protocol/a.ts"; import "./a.ts"; // import "../native/a.ts"',
  "tools/build.ts": 'import "../daemon/a.ts";',
};

test("names each violation with its place, and nothing else", (t) => {
  const { status, stderr } = runTool("boundaries", [writeProject(t, { ...allowed, ...forbidden })]);
  assert.deepEqual(stderr.match(/^\S+(?=:1: )/gm), Object.keys(forbidden).toSorted());
  assert.equal(status, 1);
});

test("passes code that keeps the rules", (t) => {
  const { status, stderr } = runTool("boundaries", [writeProject(t, allowed)]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
});
