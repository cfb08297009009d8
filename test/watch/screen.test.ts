// What `watch` shows on a terminal, and what its keys do.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { manifest, openProject, testFile } from "../commands/project.ts";
import { openTerminal, whyNoTerminal as skip } from "./terminal.ts";

const math = "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n";
const base = {
  "src/math.js": math,
  "add.test.js": testFile(`assert.equal(require("./src/math.js").add(2, 1), 3);`, "adds"),
  "sub.test.js": testFile(`assert.deepStrictEqual({ n: require("./src/math.js").sub(2, 1) }, { n: 1 });`, "subtracts"),
};
const breakSub = { "src/math.js": ["a - b", "b - a"] };
const [PASS, FAIL] = [/PASS +Tests passed\. Waiting/, /FAIL +Tests failed\. Waiting/];
const [RED, GREEN] = [1, 2];

test("the screen follows saves and keys", { skip }, async (t) => {
  const project = openProject(t, base);
  const { shows, press, colourOf, scrollback } = openTerminal(t, project, "watch");

  await t.test("the first round, with what was on the screen kept above it", async () => {
    await shows(/✓ add\.test\.js/, /✓ sub\.test\.js/, /Files +2 passed \(2\)/, /Cases +2 passed/, PASS);
    assert.match(scrollback(), /from the shell/);
  });

  await t.test("`f` with no failure says so", async () => {
    press("f");
    await shows(/No file has failed/);
  });

  await t.test("a failure has its cause, its diff and its code frame", async () => {
    project.edit(breakSub);
    const screen = await shows(/RERUN +src\/math\.js changed #2/, FAIL);
    assert.match(screen, /✗ sub\.test\.js .*← .*sub.* src\/math\.js/);
    assert.match(screen, /FAIL +sub\.test\.js > subtracts/);
    assert.match(screen, /❯ sub\.test\.js:4:8\n(.*\n){2} > 4 \| assert\.deepStrictEqual.*\n +\| {8}\^/);
    assert.match(screen, /Files +1 failed \| 1 passed \(2\)\n +Cases +1 failed \| 1 passed \(2\)\n.*1 ran, 1 reused/);
    assert.doesNotMatch(screen, /add\.test\.js/);
    assert.deepEqual([colourOf("+   n: -1"), colourOf("-   n: 1")], [RED, GREEN]);
  });

  await t.test("`f` runs the failed file, and the totals still cover the suite", async () => {
    press("f");
    assert.doesNotMatch(await shows(/the files that failed #3/, /1 failed \| 1 passed \(2\)/, FAIL), /add\.test/);
  });

  await t.test("`p` offers the matching files, and its filter lasts", async () => {
    press("pADx\x7f");
    await shows(/^ {2}add\.test\.js\n.*\n\? File filter › AD$/m);
    press("\r");
    await shows(/#4/, /Filter +files with "AD"/, /Files +1 passed \(1\)/, PASS);
    press("r");
    assert.doesNotMatch(await shows(/every file #5/, /✓ add\.test\.js/, PASS), /sub\.test/);
    press("pnothing\r");
    await shows(/NONE +No file matches/);
  });

  await t.test("`a` clears the filters and runs every file", async () => {
    press("a");
    assert.doesNotMatch(await shows(/every file/, /✓ add\.test\.js/, /✗ sub\.test\.js/, FAIL), /Filter/);
  });

  await t.test("`t` refuses a broken pattern, filters by a sound one, and clears on an empty line", async () => {
    press("t(\r");
    await shows(/Unterminated group/);
    press("\x7fadds\r");
    await shows(/Filter +names like "adds"/, /Cases +1 passed/, PASS);
    press("t\r");
    assert.doesNotMatch(await shows(FAIL), /Filter/);
  });

  await t.test("a round goes on behind a prompt, which Esc cancels", async () => {
    press("pq");
    await shows(/File filter › q$/);
    project.edit({ "src/math.js": math });
    await shows(/No test is affected/, PASS, /File filter › q$/);
    press("\x1b");
    await shows(/q quit$/);
  });

  await t.test(
    "two filters that are typed at once both hold, and several failures are listed at the foot",
    async () => {
      project.edit({ "src/math.js": math.replaceAll("a - b", "0").replaceAll("a + b", "0") });
      await shows(/^ ✗ add\.test\.js\n ✗ sub\.test\.js\n\n +Files +2 failed/m, FAIL);
      press("ptest\rtadds\r");
      await shows(/Filter +files with "test", names like "adds"/, /Files +1 failed \| 1 passed/, FAIL);
      project.edit({ "src/math.js": math });
      press("\r");
      await shows(/Cases +2 passed/, PASS);
    },
  );

  await t.test("an error is shown until it is mended", async () => {
    project.edit({ "dever.config.json": '{ "precison": 1 }' });
    assert.doesNotMatch(await shows(/ERROR +dever\.config\.json.*precison/, /Could not run/), /passed/);
    project.edit({ "dever.config.json": null });
    await shows(PASS);
  });

  await t.test("`h` lists the keys, and `q` leaves the result and exits 0", async () => {
    press("h");
    await shows(/u update their snapshots/);
    press("q");
    await shows(/Files +2 passed/, /PASS +Tests passed\.\nexit 0, modes restored$/);
  });
});

test("a small terminal keeps one summary, through resizes", { skip }, async (t) => {
  const project = openProject(t, base);
  const terminal = openTerminal(t, project, "watch", { columns: 40, rows: 8, env: { NO_COLOR: "1" } });
  const { shows, press, resize, scrollback } = terminal;
  await shows(PASS);
  project.edit(breakSub);
  await shows(/Files +1 failed \| 1 passed \(2\)/, FAIL, /h help {2}q quit$/);
  assert.match(scrollback(), /FAIL +sub\.test\.js > subtracts/);
  assert.doesNotMatch(scrollback(), /Files|quit/);

  resize(100, 40);
  const wide = await shows(/^ RERUN/, /\{ n: 1 \}\);/, /u update/);
  assert.equal(wide.match(/Files/g).length, 1);
  resize(24, 3);
  await shows(/FAIL +Tests failed\.\n h help {2}q quit$/);
  press("\x03");
  await shows(/exit 130, modes restored/);
  // oxlint-disable-next-line no-control-regex
  assert.doesNotMatch(terminal.written(), /\x1b\[[\d;]*m/);
});

test("control sequences in paths, names and output stay text on the screen", { skip }, async (t) => {
  const evil = "\x1b]0;title\x07\x1b[2J\u009b1A\u202e";
  const shown = String.raw`\\x1b\]0;title\\x07\\x1b\[2J\\x9b1A\\u202e`;
  const text = JSON.stringify(evil);
  const project = openProject(t, {
    "package.json": manifest({ pretest: "node step.js", test: "node --test" }),
    "step.js": `console.log("step " + ${text});`,
    [`${evil}.test.js`]: testFile(`console.log("out " + ${text}); throw new Error(${text}); // ${evil}`, evil),
  });
  const { shows, press, written } = openTerminal(t, project, "watch", { columns: 200 });
  const places = ["step ", "✗ ", "out ", "> ", "❯ ", "// "];
  await shows(FAIL, ...places.map((before) => new RegExp(before + shown)));
  press("ptitle");
  await shows(new RegExp(`^ {2}${shown}\\.test\\.js$`, "m"));
  for (const part of ["\x1b]", "\x07", "\x1b[2J", "\u009b", "\u202e"]) assert.ok(!written().includes(part));
});

test("`u` writes the snapshots of the files that failed", { skip }, async (t) => {
  const project = openProject(t, {
    "package.json": manifest({ test: "vitest --globals" }),
    "word.test.js": `it("says", () => { expect("new").toMatchInlineSnapshot('"old"'); });`,
  });
  project.install("vitest");
  const { shows, press, colourOf } = openTerminal(t, project, "watch");
  await shows(FAIL);
  assert.deepEqual([colourOf(`Expected: ""old""`), colourOf(`Received: ""new""`)], [GREEN, RED]);
  press("u");
  await shows(PASS);
  assert.match(fs.readFileSync(path.join(project.root, "word.test.js"), "utf8"), /Snapshot\(`"new"`\)/);
});
