// What starts a round of `watch`, and what does not.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { config, manifest, openProject, testFile } from "../commands/project.ts";
import { installationsOf } from "../runners/installed.ts";
import { startWatch } from "./watching.ts";

const [A, B] = ["a.test.js", "b.test.js"];
const math = "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n";
const base = {
  "src/math.js": math,
  [A]: testFile(`assert.equal(require("./src/math.js").add(2, 1), 3);`),
  [B]: testFile(`assert.equal(require("./src/math.js").sub(2, 1), 1);`),
};
const reads = (file) => testFile(`assert.equal(fs.readFileSync("${file}", "utf8"), "good");`);
const inside = (project, name) => path.join(project.root, name);

for (const words of [[], ["--poll"]]) {
  test(`watch ${words.join(" ")}: saves, and test files that come and go`, async (t) => {
    const project = openProject(t, base);
    await startWatch(t, project, words).play({
      "the first round runs what is affected": { ran: [A, B] },
      "a save runs the tests of that function": {
        edit: { "src/math.js": ["a - b", "b - a"] },
        ran: [B],
        failed: [B],
        has: { ok: false, files: [{ cached: true }, { reason: { function: /sub/ } }] },
      },
      "an undo runs nothing, and says that all is well": { edit: { "src/math.js": math }, ran: [], has: { ok: true } },
      "a file in a new folder is a test": { edit: { "test/deep/c.js": testFile() }, ran: ["test/deep/c.js"] },
      "a deleted test leaves the report": { edit: { test: null }, ran: [], has: { files: [{}, {}] } },
    });
  });
}

test("watch follows whatever is in a footprint", async (t) => {
  const tests = { "data.test.js": reads("data/a.txt"), "far.test.js": reads("../far.txt") };
  const project = openProject(t, {
    ...tests,
    ".gitignore": "\uFEFFdata/\r\n",
    "data/a.txt": "good",
    "../far.txt": "good",
    "../linked/index.js": "module.exports = 1;",
    "linked.test.js": testFile(`assert.equal(require("linked"), 1);`),
    "probe.test.js": testFile(`assert.ok(!fs.existsSync("data/later/flag"));`),
  });
  project.edit({ "node_modules/linked": { link: "../../linked" } });
  const breaks = (file, edit, undo) => [
    { edit, ran: [file], failed: [file] },
    { edit: undo, ran: [] },
  ];
  await startWatch(t, project).play({
    "at first": {},
    "an ignored file": breaks("data.test.js", { "data/a.txt": "bad" }, { "data/a.txt": "good" }),
    "a file outside the root": breaks("far.test.js", { "../far.txt": "bad" }, { "../far.txt": "good" }),
    "a linked package": breaks(
      "linked.test.js",
      { "../linked/index.js": ["1", "2"] },
      { "../linked/index.js": ["2", "1"] },
    ),
    "a path that was absent": breaks("probe.test.js", { "data/later/flag": "" }, { "data/later": null }),
    "a folder that is replaced is still watched": [
      { edit: { data: null, "data/a.txt": "bad" }, failed: ["data.test.js"] },
      { edit: { "data/a.txt": "good" }, ran: [] },
    ],
    "a broken configuration is an error that a save mends": [
      { edit: { "dever.config.json": "{" }, error: "invalid-config" },
      { edit: config({ exclude: "far.*" }), has: { files: [{}, {}, {}] } },
    ],
  });
});

test("watch gives one round to a burst of changes", async (t) => {
  const project = openProject(t, {
    ...base,
    ".gitignore": "node_modules\n",
    "c.test.js": testFile(`assert.equal(require("dep"), 1);`),
    "node_modules/dep/index.js": "module.exports = 1;",
    "../dep/package.json": '{ "name": "dep", "version": "2.0.0" }',
    "../dep/index.js": "module.exports = 2;",
  });
  const run = (program, words) =>
    execFileSync(program, words.split(" "), { cwd: project.root, env: project.env, stdio: "pipe" });
  const git = (words) => run("git", `-c user.name=test -c user.email=test@localhost ${words}`);
  for (const words of ["init -b one", "add .", "commit -m one", "checkout -b two"]) git(words);
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`docs/${n}.md`, "text"]));
  project.edit({ ...many, [A]: [", 3)", ", 30)"], "src/math.js": ["a + b", "(a + b) * 10"] });
  for (const words of ["add .", "commit -m two", "checkout one"]) git(words);
  const file = inside(project, "src/math.js");
  await startWatch(t, project).play({
    "at first": {},
    "an editor moves the file away, and writes a new one": {
      act() {
        fs.renameSync(file, `${file}~`);
        fs.writeFileSync(file, math.replace("a - b", "-b + a"));
        fs.rmSync(`${file}~`);
      },
      ran: [B],
    },
    "an editor renames a new file over it": {
      act() {
        fs.writeFileSync(`${file}.new`, math);
        fs.renameSync(`${file}.new`, file);
      },
      ran: [],
    },
    "a branch switch": { act: () => git("checkout two"), ran: [A] },
    "npm install": {
      act: () => run("npm", "install ../dep --install-links --offline --no-audit"),
      failed: ["c.test.js"],
    },
  });
});

test("a suite that writes files starts no loop", async (t) => {
  const project = openProject(t, {
    ...base,
    "count.txt": "0",
    "count.test.js": testFile(`fs.writeFileSync("count.txt", String(Number(fs.readFileSync("count.txt")) + 1));`),
    "list.test.js": testFile(`fs.writeFileSync("out/" + fs.readdirSync("out").length, "x");`),
    "out/keep": "",
  });
  const shell = testFile(`require("node:child_process").execSync("date +%N > stamp.txt");`);
  const watch = startWatch(t, project);
  await watch.play({
    "by a test": [{}, { edit: { "src/math.js": ["a - b", "-b + a"] }, ran: [B, "count.test.js", "list.test.js"] }],
    "a person's save of such a file still counts": { edit: { "count.txt": "50" } },
  });
  await t.test("by a program that the tracer cannot see into", async () => {
    const events = await watch.check({ edit: { "shell.test.js": shell }, rounds: 2 });
    assert.match(events.find(({ kind }) => kind === "waiting").message, /^stamp.txt changed during several/);
  });
});

test("with a step, a source that no test reads starts a round", async (t) => {
  const project = openProject(t, {
    "package.json": manifest({ pretest: "mkdir -p built && cp source.txt built/out.txt", test: "node --test" }),
    ".gitignore": "built\n",
    "source.txt": "good",
    [A]: reads("built/out.txt"),
  });
  await startWatch(t, project).play({
    "at first": { ran: [A] },
    "a save": { edit: { "source.txt": "bad" }, failed: [A] },
    "a deletion": { edit: { "source.txt": null }, has: { steps: [{ status: "failed" }] } },
  });
});

test("a round starts with the files that failed, and shows each result as it comes", async (t) => {
  const project = openProject(t, { ...base, "src/math.js": math.replace("a - b", "0") });
  const watch = startWatch(t, project, ["--jobs", "1"]);
  await watch.check({ failed: [B] });
  const events = await watch.check({ edit: { "src/math.js": math.replace("a + b", "b + a") }, ran: [A, B] });
  assert.deepEqual(
    events.filter(({ path }) => path).map(({ kind, path }) => `${kind} ${path}`),
    [`file-start ${B}`, `file-end ${B}`, `file-start ${A}`, `file-end ${A}`],
  );
});

test("a save cancels only the work that it outdates", async (t) => {
  const gates = new Map();
  const server = net.createServer((socket) => {
    socket.on("error", () => {}).once("data", (name) => server.emit(String(name), gates.set(String(name), socket)));
  });
  t.after(() => server.close());
  const address = path.join(openProject(t, {}).folder, "gate");
  await once(server.listen(address), "listening");
  const waits = (name) =>
    testFile(
      `if (require("./${name}.js")()) await new Promise((done) => require("node:net").connect(${JSON.stringify(address)}).on("close", done).resume().write("${name}"));`,
    );
  const files = (value) => ({ "a.js": `module.exports = () => ${value};`, "b.js": `module.exports = () => ${value};` });
  const project = openProject(t, { ...files(0), [A]: waits("a"), [B]: waits("b") });
  const watch = startWatch(t, project, ["--jobs", "2"]);
  await watch.check({ ran: [A, B] });

  const arrived = Promise.all([once(server, "a"), once(server, "b")]);
  project.edit(files(1));
  await arrived;
  project.edit({ "a.js": "module.exports = () => false;" });
  await watch.until({ kind: "file-end", path: A, status: "not-run" });
  const again = once(server, "b");
  gates.get("b").end();
  const events = await watch.until({ kind: "round-superseded" });
  assert.equal(events.find(({ kind }) => kind === "file-end").status, "passed");
  await again;
  gates.get("b").end();
  await watch.check({ ran: [A, B] });
});

test("without a terminal each round prints the stable text, and Ctrl-C exits 130", async (t) => {
  const project = openProject(t, base);
  const { child, ended } = project.start(["watch"]);
  let text = "";
  const rounds = async (count) => {
    while (text.split("test result").length <= count) text += await once(child.stdout, "data");
  };
  await rounds(1);
  project.edit({ "src/math.js": ["a - b", "-b + a"] });
  await rounds(2);
  child.kill("SIGINT");
  const { status, stdout } = await ended;
  const result = "\n\ntest result: ok. 2 passed; 0 failed; 0 not run\n\n";
  const first = `running 2 tests\ntest ${A} ... ok\ntest ${B} ... ok${result}`;
  assert.equal(stdout, `${first}running 1 test (1 unaffected)\ntest ${B} ... ok${result}`);
  assert.equal(status, 130);
});

test("a watch outlives its daemons", async (t) => {
  const project = openProject(t, base);
  const watch = startWatch(t, project);
  await watch.check({ ran: [A, B] });
  for (let count = 0; count < 3; count += 1) {
    const { pid } = await project.json(["daemon", "status"]);
    await watch.check({ act: () => process.kill(pid, "SIGKILL"), ran: [] });
  }
  await watch.check({ edit: { "src/math.js": ["a - b", "b - a"] }, failed: [B] });
  await project.run(["daemon", "stop"]);
  assert.equal((await watch.ended).status, 2);
});

for (const [runner, script] of Object.entries({ vitest: "vitest --globals", jest: "jest", mocha: "mocha *.test.js" })) {
  for (const { title, open } of installationsOf(runner)) {
    test(`watch under ${title}`, async (t) => {
      const spec = (name, value) =>
        runner === "vitest"
          ? `import { ${name} } from "./math.js";\nit("works", () => { if (${name}(2, 1) !== ${value}) throw new Error(); });`
          : `it("works", () => { if (require("./math.js").${name}(2, 1) !== ${value}) throw new Error(); });`;
      const source = runner === "vitest" ? math.replaceAll("exports.", "export const ") : math;
      const files = {
        "package.json": manifest({ test: script }),
        "math.js": source,
        [A]: spec("add", 3),
        [B]: spec("sub", 1),
      };
      await startWatch(t, open(t, files)).play({
        "at first": { ran: [A, B] },
        "a save": { edit: { "math.js": ["a - b", "b - a"] }, ran: [B], failed: [B] },
        "a new test": { edit: { "math.js": source, "c.test.js": spec("add", 3) }, ran: ["c.test.js"] },
      });
    });
  }
}
