// How the built daemon starts, recovers and ends, through the real command line.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createProject, isRunning, untilGone } from "./fixture.ts";

const modeOf = (file) => fs.statSync(file).mode & 0o777;
const logged = async (project, message) =>
  (await project.json(["daemon", "log"])).entries.filter((entry) => entry.msg === message);

test("status and stop start no daemon and write nothing", async (t) => {
  const project = createProject(t);
  assert.deepEqual(await project.json(["daemon", "status"]), { version: 1, ok: true, running: false });
  assert.equal((await project.json(["daemon", "stop"])).stopped, false);
  assert.ok(!fs.existsSync(project.env.DEVER_CACHE_DIR));
});

test("a command starts the daemon, and stop returns once it is gone", async (t) => {
  const project = createProject(t);
  const { store } = await project.json(["cache", "status"]);
  const status = await project.json(["daemon", "status"]);
  assert.deepEqual([status.running, status.store, status.rssBytes > 0], [true, store, true]);
  assert.ok(store.startsWith(project.env.DEVER_CACHE_DIR));
  await project.json(["daemon", "stop"]);
  assert.ok(!isRunning(status.pid));
  assert.ok(!fs.existsSync(status.socket));
  assert.deepEqual(fs.readdirSync(project.root), ["package.json"]);
});

test("eight clients that start at once share one daemon", async (t) => {
  const project = createProject(t);
  await Promise.all(Array.from({ length: 8 }, () => project.json(["cache", "status"])));
  assert.equal((await logged(project, "started")).length, 1);
});

test("a socket and a lock left by kill -9 are taken over", async (t) => {
  const project = createProject(t);
  const { pid, log } = await project.json(["daemon", "start"]);
  process.kill(pid, "SIGKILL");
  await untilGone(pid);
  fs.mkdirSync(path.join(path.dirname(log), "start.lock"));
  assert.equal((await project.json(["daemon", "status"])).running, false);
  await project.json(["cache", "status"]);
  assert.notEqual((await project.json(["daemon", "status"])).pid, pid);
});

test("only the user can reach the socket", async (t) => {
  const project = createProject(t);
  const { socket, log } = await project.json(["daemon", "start"]);
  assert.deepEqual([modeOf(socket), modeOf(path.dirname(socket)), modeOf(log)], [0o600, 0o700, 0o600]);
  fs.chmodSync(path.dirname(socket), 0o755);
  await project.json(["cache", "status"]);
  assert.equal(modeOf(path.dirname(socket)), 0o700);
});

test("a full log makes way for a new one", async (t) => {
  const project = createProject(t);
  const { log } = await project.json(["daemon", "start"]);
  fs.appendFileSync(log, "old\n".repeat(2 ** 18));
  await project.json(["cache", "status"]);
  assert.equal((await logged(project, "queries")).length, 1);
  assert.deepEqual([fs.statSync(log).size < 4096, fs.statSync(`${log}.1`).size > 2 ** 20], [true, true]);
});

test("a state folder that is a link, or cannot be made, is refused", async (t) => {
  const project = createProject(t);
  const stateFolder = path.dirname((await project.json(["daemon", "start"])).log);
  await project.json(["daemon", "stop"]);
  fs.renameSync(stateFolder, path.join(project.folder, "elsewhere"));
  fs.symlinkSync(path.join(project.folder, "elsewhere"), stateFolder);
  for (const env of [{}, { DEVER_CACHE_DIR: path.join(project.root, "package.json") }]) {
    const { status, report } = await project.run(["cache", "status", "--json"], { env });
    assert.deepEqual([status, report.error.id], [2, "state-folder"]);
  }
});

test("a long cache path moves the socket to a private folder in /tmp", async (t) => {
  const project = createProject(t);
  project.env.DEVER_CACHE_DIR = path.join(project.folder, "é".repeat(60));
  await project.json(["cache", "status"]);
  await project.json(["cache", "status", "--no-daemon"]);
  const { socket } = await project.json(["daemon", "status"]);
  assert.equal(path.dirname(socket), `/tmp/dever-${process.getuid()}`);
  assert.equal(modeOf(path.dirname(socket)), 0o700);
  await project.json(["daemon", "stop"]);
  assert.ok(!fs.existsSync(socket));
});

test("two cache folders share no daemon, and a relative one is resolved by the client", async (t) => {
  const project = createProject(t);
  const env = { DEVER_CACHE_DIR: "../other" };
  const first = await project.json(["daemon", "start"]);
  const second = await project.json(["daemon", "start"], { env });
  await project.json(["daemon", "stop"], { env });
  assert.notEqual(first.pid, second.pid);
  assert.ok(second.store.startsWith(path.join(project.folder, "other")));
});

for (const [name, damage] of Object.entries({
  truncated: (bytes) => bytes.subarray(0, 8192),
  junk: (bytes) => bytes.fill(0xa5),
  "damaged past its header": (bytes) => bytes.fill(0xa5, 8192),
})) {
  test(`a store that is ${name} is replaced`, async (t) => {
    const project = createProject(t);
    const { store } = await project.json(["cache", "status", "--no-daemon"]);
    fs.writeFileSync(store, damage(fs.readFileSync(store)));
    await project.json(["cache", "status"]);
    assert.equal((await logged(project, "removed a damaged store")).length, 1);
  });
}

test("the store is checked after a kill, and not after a clean close", async (t) => {
  const project = createProject(t);
  await project.json(["cache", "status", "--no-daemon"]);
  const { pid } = await project.json(["daemon", "start"]);
  assert.deepEqual(await logged(project, "checked the store"), []);
  process.kill(pid, "SIGKILL");
  await untilGone(pid);
  await project.json(["daemon", "start"]);
  assert.equal((await logged(project, "checked the store")).length, 1);
  assert.deepEqual(await logged(project, "removed a damaged store"), []);
});

for (const [name, provoke] of Object.entries({
  "on SIGTERM": ({ pid }) => process.kill(pid, "SIGTERM"),
  "when its root is gone": ({ root }) => fs.rmSync(root, { recursive: true }),
  "when its socket is gone": ({ socket }) => fs.rmSync(socket),
})) {
  test(`the daemon exits ${name}`, async (t) => {
    const status = await createProject(t).json(["daemon", "start"]);
    provoke(status);
    await untilGone(status.pid);
    assert.deepEqual(fs.readdirSync(path.join(path.dirname(status.log), "scratch")), []);
  });
}

test("a daemon whose socket was replaced leaves the new one alone", async (t) => {
  const project = createProject(t);
  const first = await project.json(["daemon", "start"]);
  fs.rmSync(first.socket);
  const second = await project.json(["daemon", "start"]);
  await untilGone(first.pid);
  assert.equal((await project.json(["daemon", "status"])).pid, second.pid);
});

test("the daemon exits when idle", async (t) => {
  const project = createProject(t);
  await project.json(["cache", "status"], { env: { DEVER_IDLE_MS: "50" } });
  await untilGone((await logged(project, "started"))[0].pid);
  assert.equal((await logged(project, "leaving"))[0].cause, "idle");
});

test("--no-daemon leaves no process, socket or scratch folder", async (t) => {
  const project = createProject(t);
  await project.json(["cache", "status", "--no-daemon"]);
  const { log, entries } = await project.json(["daemon", "log"]);
  assert.ok(!isRunning(entries[0].pid));
  const left = fs
    .readdirSync(path.dirname(log), { recursive: true, encoding: "utf8" })
    .filter((name) => !name.startsWith("store"));
  assert.deepEqual(left.toSorted(), ["daemon.log", "project.json", "scratch"]);
});

test("--all covers every project, also one that is gone, and nothing else in the cache folder", async (t) => {
  const project = createProject(t, undefined, { "a/package.json": "{}", "b/package.json": "{}" });
  const [a, b] = ["a", "b"].map((name) => path.join(project.root, name));
  const { pid, store } = await project.json(["daemon", "start", "--root", a]);
  await project.json(["cache", "status", "--root", b, "--no-daemon"]);
  fs.rmSync(b, { recursive: true });
  fs.mkdirSync(path.join(project.env.DEVER_CACHE_DIR, "not-ours"));
  const listed = async (args, field) =>
    (await project.json([...args, "--all"])).projects.map((entry) => [entry.root, entry[field]]);
  assert.deepEqual(await listed(["daemon", "status"], "running"), [
    [a, true],
    [b, false],
  ]);
  assert.deepEqual(await listed(["cache", "status"], "rootExists"), [
    [a, true],
    [b, false],
  ]);
  await project.json(["cache", "clear", "--all"]);
  assert.deepEqual([isRunning(pid), fs.existsSync(store)], [false, false]);
  assert.deepEqual(await listed(["cache", "status"], "diskBytes"), [[a, 0]]);
  assert.ok(fs.existsSync(path.join(project.env.DEVER_CACHE_DIR, "not-ours")));
});
