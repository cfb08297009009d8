// The log's bound, and what it keeps out.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { DaemonLog } from "../../daemon/log.ts";
import { temporaryFolder } from "./fixture.ts";

function createLog(t) {
  const folder = temporaryFolder();
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return { folder, log: new DaemonLog(path.join(folder, "daemon.log")) };
}

test("a variable's value is replaced by its name, wherever it is logged", (t) => {
  const { log } = createLog(t);
  log.conceal({ USER_NAME: "shopper", URL: "db://shopper:pass\nword", CI: "1" });
  const err = Object.assign(new Error("spawn failed"), { spawnargs: ["abc"] });
  log.logger.child({ who: "shopper" }).info({ deep: [{ url: "db://shopper:pass\nword" }], err }, "1 shopper");
  const entry = JSON.parse(fs.readFileSync(log.file, "utf8"));
  assert.deepEqual([entry.who, entry.deep, entry.msg], ["$USER_NAME", [{ url: "$URL" }], "1 $USER_NAME"]);
  assert.match(entry.err, /^Error: spawn failed\n/);
});

test("the log stays near two MiB, and keeps the latest lines", (t) => {
  const { folder, log } = createLog(t);
  for (let line = 0; line < 700; line++) log.logger.info({ line }, "x".repeat(20_000));
  const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
  assert.equal(sizes.length, 2);
  assert.ok(sizes.every((size) => size < 1.01 * 1024 * 1024));
  assert.match(fs.readFileSync(log.file, "utf8"), /"line":699/);
});
