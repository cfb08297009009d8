// The safety benchmark, with the real client and with one that lies.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { checkSkipped } from "../../tools/benchmark/pool.ts";
import { Sandbox } from "../../tools/benchmark/sandbox.ts";
import { runTrial } from "../../tools/benchmark/trial.ts";
import { lyingClient, repository, runTool, tinyProject, writeProject } from "./project.ts";

test("finds no miss in Dever, and leaves the project as it was", (t) => {
  const root = writeProject(t, tinyProject);
  const { status, stdout, stderr } = runTool("safety", [root, "--edits", "4", "--json"]);
  assert.equal(status, 0, stderr);
  const { judged, edits } = JSON.parse(stdout);
  assert.deepEqual([edits.length, judged.missed, judged.falseFailures], [4, 0, 0]);
  assert.ok(judged.failingEdits > 0);
  assert.equal(readFileSync(join(root, "sums.js"), "utf8"), tinyProject["sums.js"]);
});

test("reports the misses of a client that lies", (t) => {
  const { status, stdout } = runTool("safety", [writeProject(t, tinyProject), "--edits", "2", "--cli", lyingClient]);
  assert.match(stdout, /MISSED test\/\w+\.test\.js[^]*Missed failures +[1-9]/);
  assert.equal(status, 1);
});

test("--select-only judges nothing", (t) => {
  const words = [writeProject(t, tinyProject), "--edits", "2", "--cli", lyingClient, "--select-only", "--json"];
  const { ok, judged, shareOfFiles } = JSON.parse(runTool("safety", words).stdout);
  assert.deepEqual({ ok, judged, shareOfFiles }, { ok: true, judged: undefined, shareOfFiles: 0 });
});

test("a file that fails only once is flaky, and no miss", async (t) => {
  const failsOnce = 'import fs from "node:fs"; if (!fs.existsSync("ran")) { fs.mkdirSync("ran"); process.exit(1); }';
  const folder = writeProject(t, { ...tinyProject, "test/once.test.js": failsOnce });
  const sandbox = new Sandbox({ folder, cli: lyingClient, jobs: 1 });
  const { judgement } = await runTrial(sandbox, { limitsMs: {}, limitMs: 30_000 });
  assert.deepEqual([judgement?.missed, judgement?.flaky], [[], ["test/once.test.js"]]);
});

test("skipped files that hang are misses, also when the run is cut short", async (t) => {
  const tests = ["a", "b", "c", "d"].map((name) => `test/${name}.test.js`);
  const files = Object.fromEntries(tests.map((path) => [path, "for (;;);"]));
  const folder = writeProject(t, { "package.json": tinyProject["package.json"], ...files });
  const limitsMs = Object.fromEntries(tests.map((path) => [path, 50]));
  const { judgement } = await runTrial(new Sandbox({ folder, cli: lyingClient, jobs: 1 }), { limitsMs, limitMs: 50 });
  assert.deepEqual([judgement?.missed, judgement?.times], [tests, undefined]);
});

test("Ctrl-C ends the tests' processes and removes the copy", { timeout: 60_000 }, async (t) => {
  const server = createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const waits = `import net from "node:net"; net.connect(${(server.address() as AddressInfo).port}, "127.0.0.1");`;
  const root = writeProject(t, { ...tinyProject, "test/waits.test.js": waits });
  const env = { ...process.env, TMPDIR: writeProject(t, {}) };
  const words = ["--import", "tsx", "tools/safety.ts", root, "--cli", lyingClient];
  const tool = spawn(process.execPath, words, { cwd: repository, env, stdio: "ignore" });
  const [socket] = (await once(server, "connection")) as [Socket];
  tool.kill("SIGINT");
  await Promise.all([once(tool, "exit"), once(socket.resume(), "close")]);
  assert.equal(tool.exitCode, 130);
  assert.deepEqual(
    readdirSync(env.TMPDIR).filter((name) => name.startsWith("dever-")),
    [],
  );
});

test("--quick finds the misses of a client that lies", (t) => {
  const words = [writeProject(t, tinyProject), "--edits", "2", "--cli", lyingClient, "--quick"];
  const { status, stdout } = runTool("safety", words);
  assert.match(stdout, /MISSED test\/\w+\.test\.js[^]*Missed failures +[1-9]/);
  assert.equal(status, 1);
});

test("a file skipped for several edits runs once, and its failure goes to the edit behind it", async (t) => {
  const counts = 'import fs from "node:fs"; fs.appendFileSync("runs", "x");';
  const folder = writeProject(t, { ...tinyProject, "test/counts.test.js": counts });
  const sandbox = new Sandbox({ folder, cli: lyingClient, jobs: 1 });
  const skipped = ["test/add.test.js", "test/counts.test.js"];
  const edits = ["a * 2", "a + b", "double"].map((text) => ({
    changes: { "sums.js": tinyProject["sums.js"].replace(text, "other") },
    skipped,
  }));
  const findings = await checkSkipped(sandbox, { limitsMs: {}, limitMs: 30_000 }, edits);
  assert.deepEqual(
    findings.map(({ missed }) => missed),
    [[], ["test/add.test.js"], []],
  );
  assert.equal(sandbox.read("runs"), "x");
});
