// The page of `ui`, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openProject, testFile } from "../commands/project.ts";
import { openPage, startUi, whyNoChromium } from "./serving.ts";

const math = ["add(a, b) {\n  return a + b;", "sub(a, b) {\n  return a - b;", "mul(a, b) {\n  return a * b;"]
  .map((code) => `function ${code}\n}\n`)
  .join("")
  .concat("module.exports = { add, sub, mul };\n");

test("the page", { skip: whyNoChromium }, async (t) => {
  const project = openProject(t, {
    "src/math.js": math,
    "src/forgotten.js": "exports.n = 1;\n",
    "data/sum.txt": "3",
    "add.test.js": testFile(`assert.equal(require("./src/math.js").add(2, 1), +fs.readFileSync("data/sum.txt"));`),
    "sub.test.js": testFile(`assert.deepStrictEqual({ n: require("./src/math.js").sub(2, 1) }, { n: 1 });`, "subs"),
  });
  const ui = await startUi(t, project);
  const { page, faults } = await openPage(t, ui.url);
  const [failures, tests] = ["Failures", "Tests"].map((name) => page.getByRole("region", { name }));
  const details = page.getByRole("complementary");
  const shows = (place, hasText) => place.filter({ hasText }).first().waitFor();
  const figure = (name) => page.getByRole("group", { name });
  const listed = (name) => details.getByRole("list", { name }).getByRole("listitem").allTextContents();
  const tiles = (selector) => page.locator(`.tile${selector}`).allTextContents();
  const status = page.getByRole("status");

  await t.test("shows the first round", async () => {
    await shows(status, "Passed");
    await shows(figure("Files passing"), /2 of 2.*2 cases passed/);
    await shows(figure("Functions run"), /2 of 3/);
    assert.equal(await page.title(), "Passed · project · Dever");
  });

  await t.test("draws folders, files and functions, with the tests that use each", async () => {
    await shows(page.locator(".tile"), "mul");
    assert.deepEqual((await tiles(".unused")).toSorted(), ["forgotten.js", "mul"]);
    await page.locator(".tile", { hasText: "sub" }).click();
    await shows(details, "src/math.js:4");
    assert.deepEqual([await listed("Executed by"), await listed("Only loaded by")], [["sub.test.js"], ["add.test.js"]]);
    await page.getByRole("navigation").getByRole("button", { name: "project" }).click();
    await details.getByRole("button", { name: "data/" }).press("Enter");
    await shows(details, "sum.txt");
    assert.deepEqual(await listed("Read or judged whole by"), ["add.test.js"]);
    await page.keyboard.press("Escape");
    await shows(details, "src/");
  });

  await t.test("picks out what one test uses", async () => {
    await tests.getByRole("button", { name: "add.test.js" }).click();
    await shows(page.locator(".tile.faded"), "sub");
    assert.deepEqual((await tiles(".leaf:not(.faded)")).toSorted(), ["add", "sum.txt"]);
    await page.getByRole("button", { name: "Stop showing" }).click();
  });

  await t.test("follows a save: the failure, why it ran, and the time saved", async () => {
    project.edit({ "src/math.js": ["a - b", "b - a"] });
    await shows(status, "1 failed");
    await shows(tests.getByRole("listitem"), /^sub\.test\.js.*Ran: .*sub.*src\/math\.js/);
    await shows(tests.getByRole("listitem"), /^add\.test\.js.*Reused/);
    await shows(figure("Last round"), /1 ran1 reused/);
    await shows(figure("Time saved"), /saved[1-9]/);
    await shows(failures.locator(".received"), "n: -1");
    await shows(failures.locator(".expected"), "n: 1");
    await shows(failures.locator(".line.here"), "assert.deepStrictEqual");
    await shows(page.locator(".tile.suspect"), "sub");
  });

  await t.test("runs the failed files, and all", async () => {
    await page.getByRole("button", { name: "Run failed" }).click();
    await shows(page.getByRole("banner"), /1 failed.*Round 3: the files that failed/);
    await shows(figure("Files passing"), "1 of 2");
    await page.getByRole("button", { name: "Run all" }).click();
    await shows(figure("Last round"), "2 ran");
  });

  await t.test("keeps markup in paths, names and output as text", async () => {
    const markup = "<img src=x onerror=alert(1)>\u202e";
    const [text, shown] = [JSON.stringify(markup), "<img src=x onerror=alert(1)>\\u202e"];
    project.edit({
      "src/math.js": math,
      [`src/${markup}.js`]: `exports.run = { ${text}() {} }[${text}];`,
      [`${markup}.test.js`]: testFile(
        `require("./src/" + ${text}).run(); console.log(${text}); throw new Error(${text});`,
        markup,
      ),
    });
    const parts = ["summary", ".problem h3", ".problem pre", ".output pre", ".line.here", ".tests .path", ".tile"];
    for (const part of parts) await shows(page.locator(part), shown);
    assert.equal(await page.locator("main img").count(), 0);
    project.edit({ [`${markup}.test.js`]: null });
    await shows(status, "Passed");
  });

  await t.test("fits a narrow window, and has asked for nothing else", async () => {
    await page.setViewportSize({ width: 380, height: 700 });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
    assert.deepEqual(faults, []);
  });

  await t.test("finds the next daemon at the same address", async () => {
    process.kill((await project.json(["daemon", "status"])).pid, "SIGKILL");
    await shows(status, "Disconnected");
    project.edit({ "data/sum.txt": "4" });
    await shows(failures, "add.test.js");
  });

  await t.test("says when `ui` has ended", async () => {
    ui.child.kill("SIGINT");
    await shows(page.getByRole("alert"), "no longer kept current");
    assert.ok(await page.getByRole("button", { name: "Run all" }).isDisabled());
  });
});

test("the page shows type errors, as text", { skip: whyNoChromium }, async (t) => {
  const project = openProject(t, { "a.test.js": testFile(), "a.ts": `export const n: 1 = "<b>two</b>";\n` });
  const { page, faults } = await openPage(t, (await startUi(t, project, ["--check"])).url);
  const shows = (role, hasText) => page.getByRole(role).filter({ hasText }).first().waitFor();
  await shows("status", "1 type error");
  await shows("region", /error TS2322.*"<b>two<\/b>".*a\.ts:1:14.*export const n/s);
  project.edit({ "a.ts": "export const n: 1 = 1;" });
  await shows("status", "Passed");
  assert.deepEqual(faults, []);
});
