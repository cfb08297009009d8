// What the command line and the project's script ask of a runner: snapshots, coverage, filters and limits.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { config, isNode20, manifest, openProject, testFile } from "../commands/project.ts";
import { installationsOf } from "./installed.ts";

const command = "test --affected";
const both = ["a.test.js", "b.test.js"];
/** The order of the notes shows an overlap. */
const turn = `const fs = require("node:fs");
it("takes its turn", async () => {
  fs.appendFileSync(process.env.NOTES, "in ");
  await new Promise((done) => require("node:child_process").execFile(process.execPath, ["-e", "0"], done));
  fs.appendFileSync(process.env.NOTES, "out ");
});`;

const RUNNERS = {
  vitest: { script: "vitest run --globals", serial: "--no-file-parallelism", wide: "--maxWorkers=2" },
  jest: { script: "jest", serial: "--runInBand", wide: "--maxWorkers=2" },
  mocha: { script: "mocha *.test.js", serial: "", wide: "--parallel --jobs 2" },
};

for (const [runner, { script, serial, wide }] of Object.entries(RUNNERS)) {
  for (const { title, open } of installationsOf(runner)) {
    test(`${title}: limits on parallel work`, async (t) => {
      await open(t, {
        "package.json": manifest({ test: `${script} ${serial}` }),
        "a.test.js": turn,
        "b.test.js": turn,
      }).play({
        "a serial suite stays serial": [
          { command: "test", notes: "in out in out" },
          { command: "doctor", has: { suites: [{ stages: [{ jobs: 1 }] }] } },
        ],
        "a lock keeps its files apart in a parallel one": [
          {
            edit: { "package.json": manifest({ test: `${script} ${wide}` }), ...config({ locks: { one: "*.js" } }) },
            command: "test",
            notes: "in out in out",
          },
          { command: "doctor", has: { suites: [{ stages: [{ jobs: 2 }] }] } },
        ],
      });
    });

    if (runner === "mocha") continue;
    test(`${title}: snapshots, .only and coverage`, async (t) => {
      const project = open(t, {
        "package.json": manifest({ test: script }),
        "word.json": '"one"',
        "used.js": "exports.used = () => 1;",
        "a.test.js": `it("matches", () => { expect(require("./word.json")).toMatchSnapshot(); });`,
        "b.test.js": `it("works", () => { require("./used.js").used(); });\nit("too", () => {});`,
      });
      await project.play({
        "a snapshot that differs fails": [
          { command: `${command} --update`, ran: both },
          { command, ran: both },
          { edit: { "word.json": '"two"' }, command, failed: ["a.test.js"] },
        ],
        "--update writes it for the affected file, and keeps no verdict": [
          { command: `${command} --update`, ran: ["a.test.js"] },
          { edit: { "word.json": '"six"' }, command, failed: ["a.test.js"] },
          { edit: { "word.json": '"two"' }, command, ran: ["a.test.js"] },
        ],
        "a pass with .only is no verdict": [
          { edit: { "b.test.js": ['it("too"', 'it.only("too"'] }, command, ran: ["b.test.js"] },
          { command: "affected", affected: ["b.test.js"] },
        ],
      });
      await t.test("the script's threshold fails only a run with --coverage", async () => {
        const threshold =
          runner === "jest"
            ? `--coverage --coverageThreshold='{"global":{"functions":100}}'`
            : "--coverage --coverage.include=used.js --coverage.thresholds.functions=100";
        const edit = {
          "package.json": manifest({ test: `${script} ${threshold}` }),
          "b.test.js": `it("works", () => { require("./used.js"); });`,
        };
        await project.check({ edit, command, ran: both, has: { notices: [/coverage is off/] } });
        assert.ok(!fs.existsSync(path.join(project.root, "coverage")));
        await project.check({ command: `${command} --coverage`, ran: both, failed: [], status: 1 });
        assert.ok(fs.existsSync(path.join(project.root, "coverage/clover.xml")));
      });
    });
  }
}

test("node:test: snapshots and coverage", async (t) => {
  const { check, edit } = openProject(t, { "a.test.js": testFile(isNode20 ? "" : "t.assert.snapshot(1);") });
  if (isNode20) await check({ command: "test --update", error: ["usage", /Node v?20.* does not have/] });
  else await check({ command: "test --update", ran: ["a.test.js"] });
  await check({ command: "test --coverage", ran: ["a.test.js"], stderr: /start of coverage report/ });

  await check({
    edit: { "package.json": manifest({ test: "node --test --test-isolation=none" }) },
    command: "affected",
    has: { notices: [/as a whole.*--test-isolation=none/] },
  });

  edit({ "bin/c8": '#!/bin/sh\necho measured; exec "$@"' });
  await check({
    edit: { "package.json": manifest({ test: "export PATH=bin:$PATH && chmod +x bin/c8 && c8 node --test" }) },
    command: "test --coverage",
    ran: ["a.test.js"],
    stderr: /measured/,
  });
});
