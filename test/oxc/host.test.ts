// A host answers in order, survives its process, and leaves none behind.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Host, type HostOptions } from "../../native/process/host.ts";

const options: HostOptions = {
  node: process.execPath,
  arguments: ["--import", "tsx", "echo-host.ts"],
  folder: import.meta.dirname,
  environment: {},
  requestTimeoutMs: 60_000,
  idleMs: 60_000,
};

function start(context: TestContext, changes: Partial<HostOptions> = {}) {
  const host = new Host({ ...options, ...changes });
  context.after(() => host.stop());
  const ask = async (request: unknown) => {
    const reply = await host.ask(request);
    return reply.kind === "answer" ? reply.value : `crash: ${reply.cause}`;
  };
  return { host, ask };
}

function isRunning(pid: unknown): boolean {
  try {
    process.kill(Number(pid), 0);
    // An orphan stays a zombie where nothing reaps it.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function ended(pid: unknown) {
  const deadline = Date.now() + 30_000;
  while (isRunning(pid)) {
    assert.ok(Date.now() < deadline, "the process is still running");
    await setImmediate();
  }
}

test("requests share one process, and keep their types", async (context) => {
  const { ask } = start(context);
  const requests = [new Map([[1n, undefined]]), "chatter", "environment", "throw", "pid", "pid"];
  const [map, chatter, inherited, thrown, first, second] = await Promise.all(requests.map(ask));
  assert.deepEqual([map, chatter, inherited, thrown], [requests[0], "chatter", undefined, "crash: no good"]);
  assert.equal(first, second);
});

test("a value that cannot be sent fails its request alone", async (context) => {
  const { ask } = start(context);
  assert.match(String(await ask(() => {})), /^crash: .*cloned/);
  assert.match(String(await ask("function")), /^crash: .*cloned/);
  assert.equal(await ask(1), 1);
});

test("a crash fails only the request in flight", async (context) => {
  const { ask } = start(context);
  assert.deepEqual(await Promise.all([1, "kill", 2, "exit", 3].map(ask)), [
    1,
    "crash: the host was killed by SIGKILL",
    2,
    "crash: the host exited with code 3: last words",
    3,
  ]);
});

test("a timeout ends the process", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { ask } = start(context);
  const pid = await ask("pid");
  const replies = Promise.all([ask("hang"), ask(1)]);
  context.mock.timers.tick(options.requestTimeoutMs);
  assert.deepEqual(await replies, ["crash: the host gave no answer in 60000 ms", 1]);
  await ended(pid);
});

test("a missing binary is a crash", async (context) => {
  const { ask } = start(context, { node: `${import.meta.dirname}/absent` });
  for (const reply of await Promise.all([ask(1), ask(2)])) assert.match(String(reply), /^crash: .*ENOENT/);
});

test("an idle process ends, and the next request starts another", async (context) => {
  const { ask } = start(context, { idleMs: 1 });
  await ended(await ask("pid"));
  assert.equal(await ask(1), 1);
});

test("stopping fails what is unanswered and waits for the process", async (context) => {
  const { host, ask } = start(context);
  const pid = await ask("pid");
  const replies = Promise.all([ask("hang"), ask(1)]);
  await host.stop();
  assert.equal(isRunning(pid), false);
  assert.deepEqual(await replies, ["crash: the host was stopped", "crash: the host was stopped"]);
});

test("an idle host lets its parent exit, and follows it", async () => {
  const script = `import { Host } from "../../native/process/host.ts";
    console.log(String((await new Host(${JSON.stringify(options)}).ask("linger")).value));`;
  const flags = ["--import", "tsx", "--input-type=module", "-e", script];
  const pid = execFileSync(process.execPath, flags, { cwd: import.meta.dirname, encoding: "utf8", timeout: 30_000 });
  assert.match(pid, /^\d+\n$/);
  await ended(pid);
});
