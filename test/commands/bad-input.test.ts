// Broken tests fail alone and with their place, a broken project exits 2, and no process outlives its run.

import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { test } from "node:test";
import { untilGone } from "../daemon/fixture.ts";
import { assertHas, config, manifest, openProject, testFile } from "./project.ts";

const esm = (body) => `import test from "node:test";\ntest("works", async () => {\n${body}\n});`;

/** Each file's text, then the place and the message of its one problem. */
const BROKEN = {
  "syntax.test.cjs": ["\nlet x = = 1;", "syntax.test.cjs:2", /SyntaxError/],
  "syntax.test.mjs": ["\nlet x = = 1;", "syntax.test.mjs:2", /SyntaxError/],
  "syntax.test.ts": ["\nlet x: = 1;", "syntax.test.ts:2", /SyntaxError.*Unexpected token/],
  "deep.test.cjs": [`require("./src/bad.cjs");`, "src/bad.cjs:3", /SyntaxError/],
  "deep.test.mjs": [`import "./src/bad.mjs";`, "src/bad.mjs:3", /SyntaxError/],
  "deep.test.ts": [`import "./src/bad.ts";`, "src/bad.ts:3", /SyntaxError/],
  "dynamic.test.mjs": [esm(`await import("./src/bad.mjs");`), "src/bad.mjs:3", /Unexpected token/],
  "missing.test.cjs": [`\nrequire("./absent");`, "missing.test.cjs:2", /Cannot find module/],
  "missing.test.mjs": [`import "./src/missing.mjs";`, "src/missing.mjs:3", /Cannot find module/],
  "missing.test.ts": [`import type {} from "a";\nimport "absent/part";`, "missing.test.ts:2", /Cannot find package/],
  "export.test.mjs": [`\nimport { absent } from "node:fs";`, "export.test.mjs:2", /export named 'absent'/],
  "noisy.test.cjs": [
    `console.error(new Error("logged"));\nthrow new RangeError("fatal");`,
    "noisy.test.cjs:2",
    /fatal/,
  ],
  "crash.test.mjs": [esm("process.abort();"), "crash.test.mjs:3", /killed by SIGABRT/],
};

test("a broken file fails alone", async (t) => {
  const project = openProject(t, {
    ...Object.fromEntries(Object.entries(BROKEN).map(([file, [text]]) => [file, text])),
    "package.json": "{}",
    "src/bad.cjs": "\n\nlet x = = 1;",
    "src/bad.mjs": "\n\nexport let x = = 1;",
    "src/bad.ts": "\n\nexport let x: = 1;",
    "src/missing.mjs": `import "node:fs";\n// "./absent.mjs"\nimport "./absent.mjs";`,
    "sound.test.js": testFile(),
  });
  const failed = Object.keys(BROKEN).toSorted();
  const { files } = await project.check({ command: "test --jobs 2", failed, notRun: [] });
  for (const [file, [, place, message]] of Object.entries(BROKEN)) {
    await t.test(file, () => {
      const result = files.find(({ path }) => path === file);
      const [path, line] = String(place).split(":");
      assertHas(result.problems, [{ message, place: { path, line: Number(line) } }], JSON.stringify(result));
      assert.doesNotMatch(JSON.stringify(result), /at [^\\]*dist\/(tracer|typescript-loader)/);
    });
  }
  await project.play({
    "no failure is reused": { command: "affected", affected: failed },
    "a hang": {
      edit: {
        "busy.test.mjs": esm("for (;;);"),
        "idle.test.mjs": esm("await new Promise(() => setInterval(Date, 1000));"),
      },
      command: "test busy.test.mjs idle.test.mjs --timeout 2500 --jobs 2",
      status: 1,
      has: {
        files: [
          { problems: [{ message: /timed out after 2500 ms/, place: { path: "busy.test.mjs" } }] },
          { problems: [{ case: "works", place: { path: "idle.test.mjs", line: 2 } }], stderr: "" },
        ],
      },
    },
  });
});

test("a broken project exits 2 with cause and remedy", async (t) => {
  const script = (text) => ({ "package.json": manifest({ test: text }) });
  await openProject(t, {}).play({
    "no tests": { command: "test", error: ["no-tests", /No test file was found.*"include"/] },
    "a file that the script names is absent": {
      edit: script("node --test absent.js"),
      command: "affected",
      error: ["no-tests", /absent.js.*Correct/],
    },
    "package.json": { edit: { "package.json": "{\n,}" }, command: "test", error: [/./, /package.json:2:1.*Correct/] },
    "the configuration": [
      {
        edit: { "package.json": "{}", ...config({ alwaysRnu: [] }) },
        command: "test",
        error: [/config/, /dever.config.json:1:2.*alwaysRun/],
      },
      { command: "cache clear", has: { verdicts: 0 } },
    ],
  });
});

test("no child outlives its run", async (t) => {
  const server = net.createServer().listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const { port } = server.address() as net.AddressInfo;
  const project = openProject(t, {
    "a.test.js":
      testFile(`const start = (detached) => require("node:child_process").spawn("sleep", ["100"], { detached, stdio: "ignore" }).pid;
const pids = [process.pid, start(false), start(true)];
require("node:net").connect(${port}, "127.0.0.1").end(pids.join());
await new Promise(() => setInterval(Date, 1000));`),
  });
  async function startRun(...flags) {
    const run = project.start(["test", ...flags]);
    const [socket] = await once(server, "connection");
    const pids = String(await socket.toArray())
      .split(",")
      .map(Number);
    return { ...run, allGone: () => Promise.all(pids.map(untilGone)) };
  }

  for (const flags of [[], ...(process.platform === "linux" ? [["--name", "works"]] : [])]) {
    await t.test(`Ctrl-C during test ${flags.join(" ")}`, async () => {
      const { child, ended, allGone } = await startRun(...flags);
      child.kill("SIGINT");
      assert.equal((await ended).status, 130);
      await allGone();
      await project.check({ command: "cache status", has: { verdicts: 0 } });
    });
  }
  await t.test("the daemon is killed", async () => {
    const { ended, allGone } = await startRun();
    const { pid } = await project.json(["daemon", "status"]);
    // The client tries once more with a new daemon, and that run must be able to end.
    project.edit({ "a.test.js": testFile() });
    process.kill(pid, "SIGKILL");
    await allGone();
    await ended;
  });
});
