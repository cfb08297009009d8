// Shows that the self-tests reach every query, and that each can fail.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { definitions } from "../../compiler-db/queries/registry.ts";
import { compareBuilds } from "../../daemon/selftest/compare.ts";
import { runSelftests } from "../../daemon/selftest/run.ts";
import { entryPath } from "../../native/process/entry.ts";
import { Reaper } from "../../native/process/reaper.ts";
import { checkout } from "../daemon/fixture.ts";
import { createTree, javascript } from "./projects.ts";

function bundlePlanted(t) {
  const folder = createTree(t, { node_modules: `-> ${checkout}/node_modules`, dist: `-> ${checkout}/dist` });
  fs.copyFileSync(path.join(checkout, "package.json"), path.join(folder, "package.json"));
  const outfile = path.join(folder, "planted.js");
  const entryPoints = [path.join(import.meta.dirname, "planted.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  return outfile;
}

async function selftests(t, { files = javascript, plant, ...options }) {
  const scratchFolder = createTree(t, {});
  const root = createTree(t, files);
  const reaper = new Reaper();
  const environment = { PATH: process.env.PATH, ...(plant && { PLANT: plant }) };
  const caller = { folder: root, environment, node: { path: process.execPath, version: process.version } };
  const entry = [plant ? bundlePlanted(t) : entryPath("selftest.js")];
  try {
    return await runSelftests({
      root,
      scratchFolder,
      caller,
      entry,
      reaper,
      signal: t.signal,
      seed: 1,
      edits: 14,
      ...options,
    });
  } finally {
    await reaper.stop();
    assert.deepEqual(fs.readdirSync(scratchFolder), [], "the copies are removed");
  }
}

test("both tests reach every registered query, even with no source and a script that Dever cannot follow", async (t) => {
  const outcomes = await selftests(t, {
    files: { "package.json": '{ "scripts": { "test": "make check" } }' },
    edits: 0,
  });
  assert.equal(outcomes.length, 2);
  for (const { name, queries, difference } of outcomes) {
    assert.equal(difference, undefined);
    const missed = definitions
      .filter((each) => each.kind !== "input" && !queries.includes(each.name))
      .map((each) => each.name);
    assert.deepEqual(
      missed,
      [],
      `The ${name} test never asks ${missed.join(", ")}. Add a question to daemon/selftest/questions.ts.`,
    );
  }
});

test("the diff test names a query that hides a read, and the edit that showed it", async (t) => {
  const [{ difference }] = await selftests(t, { plant: "hidden-read", only: "diff" });
  assert.equal(difference.query, "hidden-read");
  assert.match(difference.after, /^edit \d+, /);
  assert.ok(difference.after.includes(difference.key.slice(1, -1)), difference.after);
});

for (const plant of ["leaked-path", "leaked-locale", "leaked-zone"]) {
  test(`the determinism test names a query with a ${plant}`, async (t) => {
    const [{ difference }] = await selftests(t, { plant, only: "determinism" });
    assert.equal(difference.query, plant);
  });
}

test("a key that only one build has is a difference, unless a loader's reads can explain it", () => {
  const result = (key, mayBeAlone) => ({ query: "q", key, digest: "d", mayBeAlone });
  assert.deepEqual(compareBuilds([], [result("a", true), result("b", false)]).difference, { query: "q", key: "b" });
});

test("a child that fails is reported with its output", async (t) => {
  const entry = ["-e", "throw new Error('out of luck')"];
  await assert.rejects(selftests(t, { entry }), { id: "selftest-failed", message: /out of luck/ });
});

test("cancelling ends the child and removes the copies", async (t) => {
  const controller = new AbortController();
  process.once("SIGUSR2", () => controller.abort(new Error("cancelled")));
  const entry = ["-e", "fs.mkdirSync('a'); process.kill(process.ppid, 'SIGUSR2'); setInterval(() => {}, 1000)"];
  await assert.rejects(selftests(t, { entry, signal: controller.signal }), /cancelled/);
});
