// A short soak, whose seeded kills fall at any moment of an answer.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { checkout } from "./fixture.ts";

test("every answer is right among kills and branch switches", { skip: process.platform !== "linux" }, () => {
  const words = ["--import", "tsx", "tools/soak.ts", "--edits", "20", "--seed", "1"];
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd: checkout, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /[1-9] of them branch switches; killed [1-9] daemons .* 0 faults/);
});
