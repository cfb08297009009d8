// The typed client, through the built package's entry.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { allProjects, DeverError, openProject as openClient } from "dever-client";
import { assertHas, openProject, pathsOf, testFile } from "../commands/project.ts";
import { isRunning } from "../daemon/fixture.ts";
import { openGate } from "../watch/gate.ts";

const [A, B] = ["a.test.js", "b.test.js"];
const math = "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n";
const base = {
  "src/math.js": math,
  [A]: testFile(`assert.equal(require("./src/math.js").add(2, 1), 3);`, "adds"),
  [B]: testFile(`assert.equal(require("./src/math.js").sub(2, 1), 1);`, "subtracts"),
};
const breakSub = { "src/math.js": ["a - b", "b - a"] };
const ran = ({ files }) => pathsOf(files.filter(({ cached }) => !cached));

async function open(t, files, options = {}) {
  const project = openProject(t, files);
  const settings = { root: project.root, env: project.env, cacheFolder: project.env.DEVER_CACHE_DIR, ...options };
  return { project, settings, client: await openClient(settings) };
}

/** Reads a watch up to its next `idle`, and gives the rounds that ended. */
async function roundsOf(watch) {
  const [events, rounds] = [watch[Symbol.asyncIterator](), []];
  for (let { value } = await events.next(); value.kind !== "idle"; { value } = await events.next())
    if (value.kind === "round-end") rounds.push(value.report);
  return rounds;
}

/** A test file that tells its process id, and waits until the connection closes. */
async function barrier(t) {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  const connect = `require("node:net").connect(${server.address().port}, "127.0.0.1")`;
  return {
    code: `await new Promise((go) => ${connect}.on("close", go).resume().write(String(process.pid)));`,
    reached: async () => {
      const [socket] = await once(server, "connection");
      return {
        socket,
        pid: Number(
          (
            await once(
              socket.on("error", () => {}),
              "data",
            )
          )[0],
        ),
      };
    },
  };
}

test("every command", async (t) => {
  const { project, client, settings } = await open(t, base);

  await t.test("the daemon starts when asked, and is the command line's", async () => {
    assert.equal(await client.daemonStatus(), undefined);
    const { pid } = await client.daemonStart();
    assert.equal((await client.daemonStatus()).pid, pid);
    assert.equal((await project.json(["daemon", "status"])).pid, pid);
  });

  await t.test("test gives events and a report, and shares its verdicts", async () => {
    const events = [];
    const report = await client.test({ jobs: 1, onEvent: ({ kind, path }) => events.push(`${kind} ${path ?? ""}`) });
    assertHas(report, { ok: true, files: [{ cases: [{ name: "adds", status: "passed" }] }, {}] });
    assert.deepEqual(events, ["plan ", `file-start ${A}`, `file-end ${A}`, `file-start ${B}`, `file-end ${B}`]);
    await project.check({ command: "test --affected", ran: [] });
  });

  await t.test("audit, why, doctor and query", async () => {
    assertHas(await client.audit({ sample: 1, seed: 5 }), { ok: true, seed: 5, skipped: 2, checked: [/test/] });
    assertHas(await client.why("src/math.js:2"), { kind: "source", executes: [B], loads: [A] });
    assertHas(await client.doctor(), { ok: true, root: { path: project.root } });
    assertHas(await client.query("graph", [A]), { value: { files: [A, "src/math.js"] } });
  });

  await t.test("a failure is a report", async () => {
    project.edit(breakSub);
    assertHas(await client.affected(), { tests: [{ path: B, reason: { function: /sub/ } }] });
    assertHas(await client.test({ affected: true }), {
      ok: false,
      files: [{ cached: true }, { status: "failed", problems: [{ case: "subtracts", place: { path: B, line: 4 } }] }],
    });
    assertHas(await client.test({ paths: [B], namePattern: "adds" }), { ok: true, files: [{ path: B }] });
    project.edit({ "src/math.js": math });
  });

  await t.test("what exits 2 is an error with its id", async () => {
    for (const [id, attempt] of [
      ["usage", () => client.test({ jobs: 0 })],
      ["usage", async () => client.watch({ namePattern: "(" })],
      ["usage", () => allProjects("stop")],
      ["no-such-file", () => client.why("--help")],
      ["no-tests", () => client.test({ paths: ["--json"] })],
      ["no-project", () => openClient({ root: project.folder })],
      ["no-node", () => openClient({ ...settings, node: path.join(project.folder, "missing") })],
    ])
      await assert.rejects(attempt, (error) => error instanceof DeverError && error.id === id, String(attempt));
  });

  await t.test("`cwd` finds the root and places paths, and `node` starts the daemon", async () => {
    const node = path.join(project.folder, "node");
    fs.copyFileSync(process.execPath, node, fs.constants.COPYFILE_FICLONE);
    const cwd = path.join(project.root, "src");
    const inner = await openClient({ ...settings, root: undefined, cwd, node, daemon: false });
    assert.equal(inner.root, project.root);
    assertHas(await inner.why("math.js"), { path: "src/math.js" });
    assertHas(await inner.doctor(), { node: { path: node } });
  });

  await t.test("selftest", async () => {
    const report = await client.selftest({ only: "diff", edits: 0, seed: 3 });
    assertHas(report, { ok: true, seed: 3, tests: [{ name: "diff" }] });
  });

  await t.test("housekeeping", async () => {
    assertHas(await client.cacheStatus(), { tests: 2 });
    assertHas(await client.cacheClear(), { tests: 0 });
    assert.ok((await client.daemonLog()).some(({ msg, command }) => msg === "answered" && command === "why"));
    assertHas(await allProjects("daemon-status", settings), [{ root: project.root, running: true }]);
    assert.deepEqual([await client.daemonStop(), await client.daemonStop()], [true, false]);
  });
});

test("a signal, or a listener that throws, ends the tests' processes first", async (t) => {
  const { code, reached } = await barrier(t);
  const { client } = await open(t, { [A]: testFile(code) });
  const [controller, reason] = [new AbortController(), new Error("enough")];
  const running = client.test({ signal: controller.signal });
  const { pid } = await reached();
  controller.abort(reason);
  await assert.rejects(running, (error) => error === reason);
  assert.ok(!isRunning(pid));
  await assert.rejects(client.test({ onEvent: () => assert.fail(reason) }), (error) => error === reason);
});

test("a round of the failed files leaves none of the others behind", { timeout: 90_000 }, async (t) => {
  const start = async (t, files, options) => {
    const { project, client } = await open(t, files);
    const watch = client.watch({ jobs: 1, ...options });
    t.after(() => watch.close());
    return { project, watch };
  };

  await t.test("one that is affected meanwhile", async (t) => {
    const files = { [A]: testFile("assert.fail();"), [B]: testFile(`assert.ok(!fs.existsSync("flag"));`) };
    const { project, watch } = await start(t, files);
    await roundsOf(watch);
    watch.run("failed");
    const events = watch[Symbol.asyncIterator]();
    while ((await events.next()).value.kind !== "file-start");
    project.edit({ flag: "" });
    // On a busy machine the round may be over by now, and the watch idle once more.
    while ((await events.next()).value.path !== B);
  });

  await t.test("those that a failure held back", async (t) => {
    const gate = await openGate(t);
    const files = { [A]: testFile(`assert.equal(await ${gate.code}, "pass");`), [B]: testFile() };
    const { watch } = await start(t, files, { bail: true });
    (await gate.reached())("fail");
    await roundsOf(watch);
    watch.run("failed");
    (await gate.reached())("pass");
    (await gate.reached())("pass");
    assertHas((await roundsOf(watch)).at(-1), { files: [{ status: "passed" }, { path: B, status: "passed" }] });
  });
});

test("a watch", async (t) => {
  const { project, client } = await open(t, base);
  const watch = client.watch({ jobs: 1 });
  t.after(() => watch.close());

  await t.test("follows saves, and can be steered", async () => {
    assert.deepEqual((await roundsOf(watch)).map(ran), [[A, B]]);
    project.edit(breakSub);
    assert.deepEqual((await roundsOf(watch)).map(ran), [[B]]);
    watch.filter({ fileFilter: "A.TEST" });
    assertHas(await roundsOf(watch), [{ ok: true, files: [{ path: A, cached: true }] }]);
    watch.filter({});
    assertHas(await roundsOf(watch), [{ ok: false, files: [{}, {}] }]);
    watch.run("failed");
    assertHas(await roundsOf(watch), [{ files: [{ path: B }] }]);
    assert.throws(() => watch.run("some"), { id: "usage" });
    assert.throws(() => watch.filter({ namePattern: "(" }), { id: "usage" });
  });

  await t.test("makes up for a round that the failed files have cut short", async () => {
    const { code, reached } = await barrier(t);
    project.edit({ [A]: testFile(`if (!fs.existsSync(process.env.NOTES)) { note("began"); ${code} } assert.fail();`) });
    await reached();
    watch.run("failed");
    assertHas((await roundsOf(watch)).at(-1), { files: [{ path: A, status: "failed" }, { path: B }] });
  });

  await t.test("ends its loop when it is closed", async () => {
    await watch.close();
    for await (const event of watch) assert.fail(event.kind);
    assert.equal((await client.daemonStatus()).requests, 0);
  });

  await t.test("with the page gives its address, and leaving the loop ends it", async () => {
    let url;
    for await (const event of client.ui()) {
      url = event.url;
      assert.match(await (await fetch(url)).text(), /<title>Dever/);
      break;
    }
    await assert.rejects(fetch(url));
  });
});
