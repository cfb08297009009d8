// The built daemon among many clients, kills, upgrades and a machine that runs short, through the real command line.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { WebSocket } from "ws";
import { decodeDaemonMessage, encodeMessage } from "../../daemon/protocol/messages.ts";
import { leftBehind, treeOf } from "../../tools/soak/processes.ts";
import { config, manifest, openProject, testFile } from "../commands/project.ts";
import { startWatch } from "../watch/watching.ts";
import { installCopy, untilGone } from "./fixture.ts";

const A = "a.test.js";
const base = { "n.js": "module.exports = 1;", [A]: testFile(`note("ran"); assert.equal(require("./n.js"), 1);`) };
const breaking = { edit: { "n.js": "module.exports = 2;" }, failed: [A] };
const command = "test --affected";
const onLinux = { skip: process.platform !== "linux" };
const withNamespaces = { skip: spawnSync("unshare", ["-Urm", "true"]).status !== 0 };

/** A Node that was built with shared libraries finds them beside its own folder. */
function copyOfNode(folder) {
  const copy = path.join(folder, "node/bin/node");
  fs.cpSync(process.execPath, copy, { mode: fs.constants.COPYFILE_FICLONE });
  fs.symlinkSync(path.join(process.execPath, "../../lib"), path.join(folder, "node/lib"));
  return copy;
}

test("clients at once get each their own answer, and equal ones share a run", async (t) => {
  const project = openProject(t, {
    [A]: testFile(`note(process.env.MODE + process.execPath); assert.ok(process.env.MODE < 3);`),
  });
  const other = fs.realpathSync(process.env.DEVER_TEST_NODE ?? copyOfNode(project.folder));
  const callers = [["1"], ["1"], ["1"], ["2"], ["3"], ["0", other]];
  const results = await Promise.all(
    callers.map(([MODE, node]) => {
      const PATH = node ? `${path.dirname(node)}${path.delimiter}${project.env.PATH}` : project.env.PATH;
      return project.run(["test", "--affected"], { node, env: { MODE, PATH } });
    }),
  );
  assert.deepEqual(
    results.map(({ status }) => status),
    callers.map(([mode]) => Number(mode === "3")),
  );
  const runs = fs.readFileSync(project.env.NOTES, "utf8").trim().split(" ");
  assert.deepEqual(runs.toSorted(), [`0${other}`, ...["1", "2", "3"].map((mode) => mode + process.execPath)]);
});

test("a message with a wrong field is refused, and the daemon stays", async (t) => {
  const project = openProject(t, base);
  const { pid, socket, identity } = await project.json(["daemon", "start"]);
  const connection = new WebSocket(`ws+unix:${socket}`);
  await once(connection, "open");
  connection.send(encodeMessage({ kind: "command", identity, command: { name: "test", paths: 7 } }));
  const [[bytes]] = await Promise.all([once(connection, "message"), once(connection, "close")]);
  assert.equal(decodeDaemonMessage(bytes).id, "bad-message");
  assert.equal((await project.json(["daemon", "start"])).pid, pid);
});

test("a damaged trace makes its test untracked", async (t) => {
  const spoils = `Array.prototype.toJSON = function () { return this[0]?.kind ? Array.from(this) : "x"; };`;
  await openProject(t, { [A]: testFile(spoils) }).play({
    twice: [
      { command, ran: [A] },
      { command, ran: [A], has: { files: [{ reason: { kind: "untracked" } }] } },
    ],
  });
});

for (const [runner, script] of Object.entries({ node: "node --test", vitest: "vitest run --globals" })) {
  test(`kill -9 in the middle of a test under ${runner} leaves nothing behind`, onLinux, async (t) => {
    const body = `import fs from "node:fs";
${runner === "node" ? 'import { it } from "node:test";' : ""}
it("kills once", () => {
  if (!fs.existsSync("../pid")) return;
  const pid = Number(fs.readFileSync("../pid"));
  fs.rmSync("../pid");
  process.kill(pid, "SIGKILL");
  for (;;);
});`;
    const project = openProject(t, { "package.json": manifest({ test: script }), "a.test.mjs": body });
    project.install("vitest");
    const { pid, log } = await project.json(["daemon", "start"]);
    project.edit({ "../pid": String(pid) });
    await project.check({ command, ran: ["a.test.mjs"], stderr: /the daemon died/ });
    const tree = treeOf([(await project.json(["daemon", "status"])).pid]);
    await project.json(["daemon", "stop"]);
    assert.deepEqual(await leftBehind(tree, project.folder), []);
    assert.deepEqual(fs.readdirSync(path.join(path.dirname(log), "scratch")), []);
  });
}

test("a watch that is not read holds up no other client, and loses no round", onLinux, async (t) => {
  const floods = `require("node:fs").writeSync(1, "x"); process.stdout.write("x".repeat(48 << 20));`;
  const project = openProject(t, {
    ...base,
    "floods.js": `process.kill(Number(require("node:fs").readFileSync("../pid")), "SIGSTOP"); ${floods}`,
  });
  project.edit({ "package.json": manifest({ test: "node floods.js && node --test" }) });
  const watch = startWatch(t, project);
  project.edit({ "../pid": String(watch.child.pid), "../notes": "" });
  const notes = fs.watch(project.env.NOTES);
  t.after(() => notes.close());
  try {
    await once(notes, "change");
    await project.check({ command: `${command} --no-steps`, ran: [] });
    await project.check({ ...breaking, command: `${command} --no-steps` });
    project.edit({ "floods.js": "" });
  } finally {
    watch.child.kill("SIGCONT");
  }
  const events = await watch.until({ kind: "round-end", ok: false });
  assert.ok(events.some(({ message }) => /pieces of progress were left out/.test(message)));
  assert.equal(events.find(({ kind }) => kind === "round-end").ok, true);
});

test("a watch keeps its daemon from idling, and ends with its root", async (t) => {
  const project = openProject(t, base);
  const watch = startWatch(t, project, [], { env: { DEVER_IDLE_MS: "1" } });
  await watch.check({ ran: [A] });
  const { pid } = await project.json(["daemon", "status"]);
  await project.check({ command, ran: [] });
  await watch.check(breaking);
  assert.equal((await project.json(["daemon", "status"])).pid, pid);
  fs.rmSync(project.root, { recursive: true });
  const { status, stdout } = await watch.ended;
  assert.equal(status, 2);
  assert.match(stdout, /its root is gone/);
  await untilGone(pid);
});

test("a watch goes on through upgrades, and ends with `daemon stop --all`", async (t) => {
  const project = openProject(t, base);
  const client = installCopy(path.join(project.folder, "installed"), "old");
  const watch = startWatch(t, project, [], { client });
  await watch.check({ ran: [A] });
  await watch.check({ act: () => fs.writeFileSync(path.join(client, "../identity"), "new"), ran: [] });
  assert.equal((await project.json(["daemon", "status"])).identity, "new");
  await project.json(["daemon", "stop", "--all"]);
  assert.equal((await watch.ended).status, 2);

  const again = startWatch(t, project, [], { client });
  await again.check({ ran: [] });
  await again.check({ act: () => project.check({ command, ran: [] }), ran: [] });
  await again.check(breaking);
});

test("a watch that was upgraded still ends on a signal", async (t) => {
  const project = openProject(t, base);
  const client = installCopy(path.join(project.folder, "installed"), "old");
  const watch = startWatch(t, project, [], { client, timeout: 60_000 });
  await watch.check({ ran: [A] });
  await watch.check({ act: () => fs.writeFileSync(path.join(client, "../identity"), "new"), ran: [] });
  watch.child.kill("SIGTERM");
  assert.deepEqual(await once(watch.child, "exit"), [130, null]);
});

test("the store evicts down to its limit while a watch is the only client", async (t) => {
  const many = (mark) =>
    `for (let n = 0; n < 8; n++) require("node:test")("${mark}" + n + "x".repeat(40000), () => {});`;
  const project = openProject(t, { ...base, ...config({ storeLimitMb: 1 }), "b.test.js": many(0) });
  const watch = startWatch(t, project);
  await watch.check({});
  for (let mark = 1; mark < 5; mark += 1) await watch.check({ edit: { "b.test.js": many(mark) } });
  const { usedBytes } = await project.json(["cache", "status"]);
  assert.ok(usedBytes <= 2 ** 20, `${usedBytes} bytes`);
  await watch.check(breaking);
});

test("a store that cannot grow is exit status 2, and no pass is wrong afterwards", onLinux, async (t) => {
  const project = openProject(t, { ...base, "b.test.js": `require("node:test")("x".repeat(900000), () => {});` });
  const through = ["sh", "-c", 'ulimit -f 800; exec "$@"', "sh"];
  const { status, report } = await project.run(["test", "--json", "--no-daemon"], { through });
  assert.deepEqual([status, report.error?.id], [2, "disk-full"], report.error?.message);
  await project.check({ ...breaking, command });
});

test("a full disk is exit status 2 until there is room", withNamespaces, async (t) => {
  const project = openProject(t, base);
  const cache = project.env.DEVER_CACHE_DIR;
  fs.mkdirSync(cache);
  const holder = spawn("unshare", ["-Urm", "sh", "-c", 'mount -t tmpfs -o size=8m none "$0"; echo $?; cat', cache]);
  const through = ["nsenter", "-U", "-m", "--preserve-credentials", `--target=${holder.pid}`, `--wdns=${project.root}`];
  const run = (...words) => project.run([...words, "--json"], { through });
  try {
    if (String(await once(holder.stdout, "data")) !== "0\n") return t.skip("no tmpfs can be mounted");
    assert.equal((await run("test")).status, 0);
    const filler = `/proc/${holder.pid}/root${cache}/filler`;
    assert.throws(() => fs.writeFileSync(filler, Buffer.alloc(8 << 20)), /ENOSPC/);
    project.edit(breaking.edit);
    for (const words of [[], ["--no-daemon"]])
      assert.equal((await run("test", "--affected", ...words)).report.error?.id, "disk-full");
    fs.rmSync(filler);
    assert.equal((await run("test", "--affected")).status, 1);
  } finally {
    await run("daemon", "stop");
    holder.stdin.end();
  }
});

test("with too few file watches, a watch polls and says so", withNamespaces, async (t) => {
  const through = ["unshare", "-Ur", "sh", "-c", 'echo 5 > /proc/sys/user/max_inotify_watches; exec "$@"', "sh"];
  if (spawnSync(through[0], [...through.slice(1), "true"]).stderr.length > 0) return t.skip("the limit cannot be set");
  const watch = startWatch(t, openProject(t, base), ["--no-daemon"], { through });
  assert.ok((await watch.check({ ran: [A] })).some(({ message }) => /too few file watches/.test(message)));
  await watch.check(breaking);
});
