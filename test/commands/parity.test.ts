// Dever finds the files that the plain `node --test` finds, and gives each the same result.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { assertHas, isNode20, manifest, openProject, pathsOf } from "./project.ts";

const NAMES = `test.js a.test.js a-test.cjs a_test.mjs test-a.js atest.js test-.js .test.js a.spec.js a.test.json
  .hidden/b.test.js src/.c.test.js src/d.test.js src/[id].test.js src/deep/e.test.js test/f.js test/.g.js test/sub/h.cjs
  node_modules/p/i.test.js src/node_modules/j.test.js other/k.js other/l.test.js`.split(/\s+/);

const LISTS = isNode20
  ? ["", "test", "src other", "test/sub other/k.js", "src/*.js", "node_modules/p"]
  : [
      "",
      "src/d*.js other/k.js",
      "'**/*.test.js'",
      "'{src,test}/**/*.{js,cjs}' absent.js",
      "'*/l.test.js' '.hidden/*' '*/near/k.js' '*/near/**/l.*'",
    ];

test("the same files", async (t) => {
  const project = openProject(t, Object.fromEntries(NAMES.map((name) => [name, ""])));
  project.edit({
    "linked.test.js": { link: "other/k.js" },
    linked: { link: "other" },
    "src/near": { link: "../other" },
  });
  // The runner is real, and only the process that it starts for each file is replaced, by one that ends at once.
  project.edit({
    "../list.cjs": `const processes = require("node:child_process"), { spawn } = processes.ChildProcess.prototype;
processes.ChildProcess.prototype.spawn = function (options) {
  require("node:fs").writeSync(2, options.args.at(-1) + "\\n");
  return spawn.call(this, { ...options, file: "true", args: ["true"] });
};`,
  });
  for (const words of LISTS) {
    await t.test(`node --test ${words}`, async () => {
      const options = { cwd: project.root, env: project.env, encoding: "utf8", shell: true } as const;
      const { stderr } = spawnSync(`node --require ../list.cjs --test ${words}`, options);
      const files = stderr.trim().split("\n");
      const value = files.map((file) => path.relative(project.root, path.resolve(project.root, file))).toSorted();
      const edit = { "package.json": manifest({ test: `node --test ${words}` }) };
      await project.check({ edit, command: "query tests", has: { value } });
    });
  }
});

const BODIES = {
  empty: "",
  "todo-and-skip": `test("a", { todo: true }, () => { throw 1 }); test.skip("b", () => { throw 1 }); describe("c", () => it("d"));`,
  "failing-suite": `describe("a", () => describe("b", () => { it("c", () => { throw null }); it("d") }));`,
  "throwing-suite": `describe("a", () => { throw new Error("no") });`,
  "before-hook": `describe("a", () => { before(() => { throw new Error("no") }); it("b") });`,
  "after-hook": `after(() => { throw new Error("no") }); test("a");`,
  "late-error": `test("a", () => { setImmediate(() => setImmediate(() => { throw new Error("late") })) });`,
  "exit-code": `test("a", () => { process.exitCode = 3 });`,
  "early-exit": `test("a", () => process.exit(0)); test("b", () => { throw 1 });`,
  "reset-code": `test("a", () => { throw 1 }); process.on("exit", () => { process.exitCode = 0 });`,
  // Node 24 waits for ever.
  ...(isNode20 ? { pending: `test("a", () => new Promise(() => {}));` } : {}),
  binary: `test("a", () => { process.stdout.write(Buffer.from([0, 255, 254, 255, 1, 200])) }); test("b");`,
  huge: `test("a", () => { console.log("first" + "x".repeat(5e6) + "last"); throw new Error("no") });`,
};

test("the same results", async (t) => {
  const head = `const { test, describe, it, before, after } = require("node:test");\n`;
  const files = Object.entries(BODIES).map(([name, body]) => [`${name}.test.js`, body && head + body]);
  const project = openProject(t, Object.fromEntries(files));
  const options = { cwd: project.root, env: project.env, stdio: "ignore", timeout: 60_000 } as const;
  const failed = files
    .map(([file]) => file)
    .filter((file) => spawnSync("node", ["--test", file], options).status !== 0);
  const report = await project.check({ command: "test --jobs 2", failed: failed.toSorted() });
  const resultOf = (name) => report.files[pathsOf(report.files).indexOf(`${name}.test.js`)];

  assertHas(resultOf("todo-and-skip").cases, [
    { status: "todo" },
    { status: "skipped" },
    { name: "c > d", status: "passed" },
  ]);
  assertHas(resultOf("failing-suite").problems, [{ case: "a > b > c", place: { line: 2 } }]);
  assertHas(resultOf("binary").cases, [{ name: "a" }, { name: "b" }]);
  assertHas(resultOf("late-error").problems, [{ message: /Error: late/, place: { line: 2 } }]);
  assert.match(resultOf("huge").stdout, /^firstx+\n\[\d+ bytes left out\]\nx+last\n$/);
  for (const file of failed) assert.ok(resultOf(file.replace(".test.js", "")).problems.length > 0, file);
});
