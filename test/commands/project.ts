// A temporary project whose commands are checked against data: an edit, a command line, and what must have run.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { builtClient, checkout, createProject } from "../daemon/fixture.ts";

export const isNode20 = process.versions.node.startsWith("20.");

export const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });
export const config = (settings) => ({ "dever.config.json": JSON.stringify(settings) });

/** A CommonJS test file with one case. `note` appends a word to a log outside the project. */
export const testFile = (body = "", name = "works") =>
  `const assert = require("node:assert"), fs = require("node:fs");
const note = (word) => fs.appendFileSync(process.env.NOTES, word + " ");
require("node:test")(${JSON.stringify(name)}, async (t) => {
${body}
});
`;

export const pathsOf = (items) => items.map((item) => item.path);

export function openProject(t, files) {
  const project = createProject(t, builtClient, { "package.json": manifest({ test: "node --test" }), ...files });
  const notesFile = path.join(project.folder, "notes");
  const PATH = [path.dirname(process.execPath), process.env.PATH].join(path.delimiter);
  Object.assign(project.env, { NOTES: notesFile, PATH, HOME: project.folder, npm_config_update_notifier: "false" });

  /** `null` removes a file, `{ link }` makes a link, and a pair replaces its first text by its second. */
  function edit(changes) {
    for (const [name, change] of Object.entries<string | null | [string, string] | { link: string }>(changes)) {
      const file = path.join(project.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (change === null) fs.rmSync(file, { recursive: true });
      else if (typeof change === "string") fs.writeFileSync(file, change);
      else if ("link" in change) fs.symlinkSync(change.link, file);
      else {
        const text = fs.readFileSync(file, "utf8");
        assert.ok(text.includes(change[0]), `${name} has no ${change[0]}`);
        fs.writeFileSync(file, text.replace(...change));
      }
    }
  }

  /**
   * Makes `edit`, runs `command` and compares. `ran`, `failed`, `notRun` and `affected` are whole lists of files,
   * `notes` is what the tests logged, `has` is a part of the JSON, and `text` asks for the human output instead.
   */
  async function check(step) {
    edit(step.edit ?? {});
    fs.writeFileSync(notesFile, "");
    const [name, ...words] = step.command.split(" ");
    const options = { env: step.env, cwd: path.join(project.root, step.folder ?? ".") };
    const result = await project.run([name, ...(step.text ? [] : ["--json"]), ...words], options);
    const shown = `${step.command}\n${result.stdout.slice(0, 6000)}${result.stderr.slice(0, 2000)}`;
    assert.equal(result.status, step.status ?? (step.error ? 2 : step.failed?.length ? 1 : 0), shown);
    if (step.notes !== undefined) assertHas(fs.readFileSync(notesFile, "utf8").trim(), step.notes, shown);
    if (step.stderr) assertHas(result.stderr, step.stderr, shown);
    if (step.text) return assertHas(result.stdout.replaceAll(project.root, "ROOT"), step.text, shown);

    const { report } = result;
    const fresh = (...statuses) =>
      pathsOf(report.files.filter((file) => !file.cached && statuses.includes(file.status)));
    if (step.ran) assert.deepEqual(fresh("passed", "failed"), step.ran, shown);
    if (step.failed) assert.deepEqual(fresh("failed"), step.failed, shown);
    if (step.notRun) assert.deepEqual(fresh("not-run"), step.notRun, shown);
    if (step.affected) assert.deepEqual(pathsOf(report.tests), step.affected, shown);
    if (step.error) assertHas(report.error, { id: step.error[0], message: step.error[1] }, shown);
    if (step.has) assertHas(report, step.has, shown);
    return report;
  }

  /** One case for each step, in order. */
  async function play(steps) {
    for (const [name, each] of Object.entries(steps)) {
      await t.test(name, async () => {
        for (const step of [each].flat()) await check(step);
      });
    }
  }

  const install = (name) => edit({ [`node_modules/${name}`]: { link: path.join(checkout, "node_modules", name) } });
  return { ...project, edit, check, play, install };
}

/** An object may have more keys than expected, a list no more items, and a pattern stands for a text. */
export function assertHas(actual, expected, shown = "", at = "value") {
  const label = `${at} is ${JSON.stringify(actual)}, not ${expected instanceof RegExp ? expected : JSON.stringify(expected)}\n${shown}`;
  if (expected instanceof RegExp) return assert.match(String(actual), expected, label);
  if (typeof expected !== "object" || expected === null) return assert.equal(actual, expected, label);
  if (Array.isArray(expected)) assert.equal(actual?.length, expected.length, label);
  for (const [key, value] of Object.entries(expected)) assertHas(actual?.[key], value, shown, `${at}.${key}`);
}
