// What is particular to Mocha, through the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, config, manifest } from "../commands/project.ts";
import { installationsOf } from "./installed.ts";

const NOTE = 'const note = (word) => require("node:fs").appendFileSync(process.env.NOTES, word + " ");\n';
const spec = (body = "") => `const assert = require("node:assert");\n${NOTE}${body}\n`;
const passing = spec('it("works", () => {});');
const script = (command) => ({ "package.json": manifest({ test: command }) });
const affected = "test --affected --jobs 2";

for (const { title, open } of installationsOf("mocha")) {
  const openMocha = (t, command, files) => open(t, { ...script(command), ...files });

  test(`${title}: results`, async (t) => {
    const failing = {
      "test/early.js": spec('it("leaves", () => process.exit(0));'),
      "test/hook.js": spec('describe("s", () => {\nbefore(() => assert.fail("no"));\nit("a", () => {});\n});'),
      "test/late.js": spec(
        'it("a", () => {});\nprocess.once("beforeExit", () => setImmediate(() => assert.fail("late")));',
      ),
      "test/load.js": spec('throw new Error("at load");'),
    };
    const { check } = openMocha(t, "c8 mocha", {
      ...failing,
      "test/cases.js": spec(
        'describe("s", () => { it("a", () => {}); it("b"); it("c", function () { this.skip(); }); });',
      ),
      "test/helper.js": 'require("./cases.js");\n',
      "test/only.js": spec('it.only("a", () => {}); it("b", () => assert.fail());'),
      "test/retry.js": spec('let n = 0; it("a", function () { this.retries(1); assert.ok(n++); });'),
    });
    const { files } = await check({ command: affected, failed: Object.keys(failing) });
    const expected = {
      cases: {
        cases: [
          { name: "s > a", status: "passed" },
          { name: "s > b", status: "skipped" },
          { name: "s > c", status: "skipped" },
        ],
      },
      helper: { status: "passed", cases: [] },
      only: { cases: [{ name: "a" }] },
      retry: { status: "passed", flaky: true },
      early: { problems: [{ case: "leaves", message: /status 0, before Mocha had finished/ }] },
      hook: {
        problems: [{ case: /^s > "before all" hook/, message: /^no\n.*apart.*"isolate": false/, place: { line: 4 } }],
      },
      late: { problems: [{ message: /after Mocha had finished/ }] },
      load: { problems: [{ message: /^at load/, place: { path: "test/load.js", line: 3 } }] },
    };
    for (const [name, has] of Object.entries(expected)) {
      const found = files.find(({ path }) => path === `test/${name}.js`);
      await t.test(name, () => assertHas(found, has, JSON.stringify(found)));
    }
    await t.test("a pass with .only or on a retry is not reused", async () => {
      const again = [...Object.keys(failing), "test/only.js", "test/retry.js"];
      await check({ command: "affected", affected: again });
    });
  });

  test(`${title}: options`, async (t) => {
    const { play } = openMocha(t, "mocha --file test/setup.js test/*.js", {
      "test/setup.js": spec('beforeEach(() => note("hook"));'),
      "test/a.js": spec('it("one", () => note("one")); it("two", () => note("two"));'),
    });
    const both = ["test/a.js", "test/setup.js"];
    await play({
      "--file applies to each file": { command: affected, ran: both, notes: "hook one hook two" },
      "a new file in the shell's glob, and a variable that nothing reads, run no other": {
        edit: { "test/b.js": passing },
        env: { UNREAD: "1" },
        command: affected,
        ran: ["test/b.js"],
        notes: "hook",
      },
      "--name and --grep choose cases, and keep no verdict": [
        { edit: { "test/a.js": ["two", "second"] }, command: "test test/a.js --name sec.nd", notes: "hook two" },
        { command: "test test/a.js -- --grep one", notes: "hook one" },
        { command: "affected", affected: ["test/a.js"] },
      ],
      "a new file of options counts": {
        edit: { ".mocharc.yml": "ignore: [test/a.js]\nforbid-pending: true\n" },
        command: "affected",
        affected: ["test/b.js", "test/setup.js"],
      },
      "a process that stays alive needs --exit": {
        edit: { "test/b.js": `${passing}setInterval(() => {}, 1000);` },
        env: { MOCHA_OPTIONS: "--exit" },
        command: "test test/b.js",
        ran: ["test/b.js"],
      },
      "--parallel forbids .only": {
        edit: { ...script("mocha --parallel --jobs 2"), "test/b.js": spec('it.only("a", () => {});') },
        command: "test test/b.js",
        failed: ["test/b.js"],
      },
    });
  });

  test(`${title}: a loader`, async (t) => {
    const { play, install } = openMocha(t, "mocha", {
      ".mocharc.json": JSON.stringify({ extension: ["ts"], "node-option": ["expose-gc"], require: ["loader.js"] }),
      "loader.js": 'require("tsx/cjs");\n',
      "sum.ts": "export function used(): number { return 1; }\nexport function unused(): number { return 2; }\n",
      "test/a.ts": `import { used } from "../sum";\nit("a", () => { gc(); require("node:assert").equal(used(), 1); });\n`,
    });
    install("tsx");
    await play({
      "Node's flags and --require apply": { command: affected, ran: ["test/a.ts"] },
      "a function that did not run is no input": { edit: { "sum.ts": ["2", "3"] }, command: "affected", affected: [] },
      "one that ran is": { edit: { "sum.ts": ["1", "4"] }, command: "affected", affected: ["test/a.ts"] },
    });
  });

  test(`${title}: global fixtures`, async (t) => {
    const zoned = spec(`const early = process.env.ZONE;
it("a", () => { note("case"); assert.deepEqual([early, process.env.ZONE], [undefined, "north"]); });`);
    const { play } = openMocha(t, "mocha --require fixtures.js", {
      "fixtures.js": `${NOTE}exports.mochaGlobalSetup = function () {
  note(this.word = "up");
  process.env.ZONE = require("node:fs").readFileSync("zone.txt", "utf8");
};
exports.mochaGlobalTeardown = function () { note("not-" + this.word); };`,
      "zone.txt": "north",
      "test/a.js": zoned,
      "test/b.js": zoned,
    });
    const both = ["test/a.js", "test/b.js"];
    await play({
      "they run once": { command: affected, ran: both, notes: "up case case not-up" },
      "they do not run where no test does": { command: affected, env: { UNREAD: "1" }, ran: [], notes: "" },
      "a new file runs no other": { edit: { "test/c.js": passing }, command: "affected", affected: ["test/c.js"] },
      "what they read counts": { edit: { "test/c.js": null, "zone.txt": "south" }, command: affected, failed: both },
      "a teardown that throws fails each command": [
        {
          edit: { "test/b.js": null, "zone.txt": "north", "fixtures.js": ['"not-" +', "missing +"] },
          command: affected,
          error: ["runner-failed", /teardown failed: missing/],
        },
        { command: "affected", affected: ["test/a.js"] },
      ],
    });
  });

  test(`${title}: files that count as one`, async (t) => {
    const [A, B, HOOKS] = ["test/a.js", "test/b.js", "test/hooks.js"];
    await openMocha(t, "mocha test/b.js test/*.js", {
      [A]: spec('it("a", () => assert.equal(globalThis.left, 1));'),
      [B]: spec('it("b", () => { globalThis.left = require("../one.js").used(); });'),
      "one.js": "exports.used = () => 1;\nexports.spare = () => 2;",
    }).play({
      "a file that fails apart says how to make them one": {
        command: affected,
        failed: [A],
        has: { files: [{ problems: [{ message: /"isolate": false/ }] }, {}] },
      },
      "they then run in Mocha's order, and are reused": [
        { edit: config({ isolate: false }), command: affected, ran: [A, B], has: { notices: [/2 files.*as one/] } },
        { edit: { "one.js": ["2", "3"] }, command: affected, ran: [] },
      ],
      "an edit runs all, and fails only the file whose case fails": {
        edit: { "one.js": ["1", "4"] },
        command: affected,
        ran: [A, B],
        failed: [A],
      },
      "root hooks in a file with no cases make them one": [
        {
          edit: { "dever.config.json": null, "one.js": ["4", "1"], [HOOKS]: spec('afterEach(() => note("hook"));') },
          command: "test --affected --jobs 1",
          ran: [A, B, HOOKS],
          has: { notices: [/test\/hooks.js has root hooks/] },
        },
        { command: affected, ran: [] },
        { command: `test ${B}`, ran: [B, HOOKS], notes: "hook" },
      ],
      "a root hook that fails fails every file": {
        edit: { [HOOKS]: ['note("hook")', "assert.fail()"] },
        command: affected,
        failed: [A, B, HOOKS],
      },
      "without those hooks they run apart again": { edit: { [HOOKS]: null }, command: affected, failed: [A] },
    });
  });

  test(`${title}: a suite that runs whole, or not at all`, async (t) => {
    const { play, check, edit } = openMocha(t, "mocha --delay", {
      "test/a.js": spec('it("a", () => note("a"));'),
      "test/start.js": "setImmediate(run);",
    });
    await play({
      "--delay": {
        command: "test",
        notes: "a",
        has: { files: [], steps: [{ status: "passed" }], notices: [/--delay/] },
      },
      "--coverage needs a tool in the script": {
        edit: { "test/start.js": null, ...script("mocha") },
        command: "test --coverage",
        error: ["usage", /put c8 in front/],
      },
      "options that throw": {
        edit: { ".mocharc.js": 'throw new Error("no options");' },
        command: "test",
        error: ["runner-failed", /Unable to read\/parse .*no options/],
      },
      "options that Mocha refuses": {
        edit: { ".mocharc.js": "module.exports = { invert: true };" },
        command: "test",
        error: ["runner-failed", /"--invert" requires one of/],
      },
      "no Mocha": {
        edit: { "../node_modules": null },
        command: "test",
        error: ["runner-failed", /Mocha is not installed/],
      },
    });
    await t.test("an unknown version", async () => {
      edit({ "node_modules/mocha/package.json": '{ "version": "99.0.0" }' });
      const { notices } = await check({ command: "affected" });
      assert.match(notices.join(), /knows Mocha 10 and 11, and this is 99/);
    });
  });
}
