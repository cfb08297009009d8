// What every runner's adapter must do alike.

import { test } from "node:test";
import { manifest, openProject } from "../commands/project.ts";
import { installationsOf } from "./installed.ts";

const RUNNERS = {
  node: { script: "node --test", head: `const { describe, it } = require("node:test");` },
  vitest: { script: "vitest run --globals", head: "", config: "vitest.config.cjs", imports: true },
  jest: { script: "jest", head: "", config: "jest.config.cjs" },
  mocha: { script: "mocha", head: "", config: ".mocharc.cjs" },
};
const [ADD, DATA, SUB] = ["test/add.test.js", "test/data.test.js", "test/sub.test.js"];

for (const [runner, { script, head, config, imports }] of Object.entries<Record<string, string | boolean>>(RUNNERS)) {
  const load = (names, from) => (imports ? `import ${names} from "${from}";` : `const ${names} = require("${from}");`);
  const spec = (body) =>
    `${head}${load("assert", "node:assert")}${load("fs", "node:fs")}\n${load("{ add, sub }", "../src/math.js")}\n${body}\n`;
  const files = {
    "package.json": manifest({ test: script }),
    "src/math.js": `function add(a, b) {\n  return a + b;\n}\nfunction sub(a, b) {\n  return a - b;\n}\n${imports ? "export" : "module.exports ="} { add, sub };\n`,
    "data.txt": "one",
    [ADD]: spec(
      `describe("sums", () => {\n  it("adds", () => { assert.equal(add(2, 1), 3); });\n  it.skip("later", () => {});\n});`,
    ),
    [SUB]: spec(`it("subtracts", () => {\n  console.log("a word");\n  assert.equal(sub(2, 1), 1);\n});`),
    [DATA]: spec(
      `it("reads", () => { assert.equal(fs.readFileSync("data.txt", "utf8") + (process.env.ENDING ?? ""), "one"); });`,
    ),
  };
  const command = "test --affected --jobs 2";

  for (const { title, open } of runner === "node"
    ? process.env.DEVER_TEST_RUNNERS
      ? []
      : [{ title: "node:test", open: openProject }]
    : installationsOf(runner)) {
    test(title, async (t) => {
      await open(t, files).play({
        "the first run reports every case": {
          command,
          ran: [ADD, DATA, SUB],
          has: { files: { 0: { cases: [{ name: /^sums\b.*\badds$/, status: "passed" }, { status: "skipped" }] } } },
        },
        "nothing runs again, also with a variable that no test reads": { command, env: { UNREAD: "1" }, ran: [] },
        "nor after a restart": [{ command: "daemon stop" }, { command, ran: [] }],
        "nor for a comment or a new private function": {
          edit: { "src/math.js": ["function sub", "// Less.\nfunction spare() {}\nfunction sub"] },
          command,
          ran: [],
        },
        "an edit runs the tests of that function, and a failure has its place and output": {
          edit: { "src/math.js": ["a - b", "b - a"] },
          command,
          ran: [SUB],
          failed: [SUB],
          has: {
            files: {
              2: { reason: { function: /sub$/ }, problems: [{ place: { path: SUB, line: 5 } }], stdout: /a word/ },
            },
          },
        },
        "an undo runs nothing": { edit: { "src/math.js": ["b - a", "a - b"] }, command, ran: [] },
        "why knows the lines of the source": {
          command: "why src/math.js:2",
          has: { executes: [ADD], loads: [DATA, SUB] },
        },
        "a variable counts for the test that reads it": { command, env: { ENDING: "!" }, ran: [DATA], failed: [DATA] },
        "a run by name stores no pass": [
          { edit: { "data.txt": "two" }, command: `test ${DATA} --name nothing` },
          { command, ran: [DATA], failed: [DATA] },
        ],
        "output past the limit is cut, and says so": {
          edit: {
            [DATA]: spec(`it("floods", () => { console.log("first" + "x".repeat(3e6) + "last"); assert.fail(); });`),
          },
          command,
          failed: [DATA],
          has: { files: { 1: { stdout: /^[^]{0,99}firstx{1,524288}\n\[\d+ bytes left out\]\nx{1,524288}last/ } } },
        },
        "a syntax error, a hang and a kill each fail their file alone": {
          edit: {
            "data.txt": "one",
            [DATA]: files[DATA],
            "test/broken.test.js": "it(",
            "test/hangs.test.js": spec(`it("hangs", () => { for (;;); });`),
            "test/killed.test.js": spec(`it("dies", () => { process.kill(process.pid, "SIGKILL"); });`),
            "test/new.test.js": spec(`it("works", () => {});`),
          },
          command: `${command} --timeout 4000`,
          failed: ["test/broken.test.js", "test/hangs.test.js", "test/killed.test.js"],
          has: { files: { 5: { path: "test/new.test.js", status: "passed" } } },
        },
        ...(config && {
          "a configuration that throws exits 2 with its message": {
            edit: { [String(config)]: `throw new Error("no such luck");` },
            command,
            error: ["runner-failed", /no such luck/],
          },
        }),
      });
    });
  }

  if (runner === "node") continue;
  test(`${runner}, when it is not installed`, async (t) => {
    await openProject(t, files).check({ command, error: ["runner-failed", /not installed/] });
  });
}
