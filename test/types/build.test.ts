// What `build` writes, leaves and removes.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { manifest, testFile } from "../commands/project.ts";
import { compilers, openTypes, tsconfig } from "./project.ts";

const command = "build";
const configured = (options = {}) => ({
  "tsconfig.json": tsconfig({ rootDir: "src", outDir: "dist", declaration: true, ...options }, { include: ["src"] }),
});
const base = { ...configured(), "src/a.ts": "export const a: number = 1;\n", "src/deep/b.ts": "export const b = 2;\n" };
const nothing = { written: [], removed: [] };

for (const [title, compiler] of Object.entries(compilers)) {
  test(`${title}: outputs follow their sources`, async (t) => {
    const project = openTypes(t, { ...base, "dist/mine.js": "mine" }, compiler);
    let before;
    await project.play({
      "all at first, and then none": [
        { command, outputs: { written: ["dist/a.d.ts", "dist/a.js", "dist/deep/b.d.ts", "dist/deep/b.js"] } },
        { command, outputs: { ...nothing, unchanged: 4 } },
      ],
      "only what differs is written, as a new file with the old one's mode": [
        () => fs.chmodSync(project.at("dist/a.js"), 0o755),
        () => (before = fs.statSync(project.at("dist/a.js"))),
        {
          command,
          edit: { "src/a.ts": ["1", "3"] },
          outputs: { written: ["dist/a.js"] },
          files: { "dist/a.js": /= 3/ },
        },
        () => assert.notEqual(fs.statSync(project.at("dist/a.js")).ino, before.ino),
        () => assert.equal(fs.statSync(project.at("dist/a.js")).mode, before.mode),
      ],
      "an output that was edited or deleted is restored": {
        command,
        edit: { "dist/a.js": "edited", "dist/a.d.ts": null },
        outputs: { written: ["dist/a.d.ts", "dist/a.js"] },
        checked: [],
      },
      "an error does not stop it, except under noEmitOnError": [
        { command, edit: { "src/a.ts": ["3", `"4"`] }, errors: ["TS2322 src/a.ts"], files: { "dist/a.js": /"4"/ } },
        {
          command,
          edit: { ...configured({ noEmitOnError: true }), "src/a.ts": ["4", "5"] },
          errors: ["TS2322 src/a.ts"],
          outputs: nothing,
        },
      ],
      "outputs go with their source, also once the cache is cleared": [
        () => project.json(["cache", "clear", "--all"]),
        {
          command,
          edit: { "src/a.ts": [`"5"`, "5"], "src/deep": null },
          outputs: { removed: ["dist/deep/b.d.ts", "dist/deep/b.js"] },
        },
        () => assert.deepEqual(fs.readdirSync(project.at("dist")), ["a.d.ts", "a.js", "mine.js"]),
      ],
      "a former output that someone has edited stays": {
        command,
        edit: { ...configured({ outDir: "out" }), "dist/a.js": "now mine" },
        outputs: { removed: ["dist/a.d.ts"] },
        files: { "dist/a.js": /now mine/, "dist/mine.js": /mine/, "out/a.js": /5/ },
      },
    });
  });

  test(`${title}: no output overwrites a source`, async (t) => {
    const kept = { "src/c.js": /^mine$/ };
    const project = openTypes(t, { "src/c.js": "mine" }, compiler);
    await project.play({
      "where TypeScript sees it": {
        command,
        edit: { "tsconfig.json": tsconfig({ allowJs: true }) },
        errors: ["TS5055"],
        files: kept,
      },
      "through a link": {
        command,
        edit: { ...configured({ allowJs: true, declaration: false }), dist: { link: "src" } },
        errors: ["output-overwrites-source"],
        has: { diagnostics: [{ args: { output: "src/c.js", source: "src/c.js" } }] },
        files: kept,
      },
    });
  });

  test(`${title}: only the output that TypeScript refuses is left out, with its map`, async (t) => {
    const files = {
      "tsconfig.json": tsconfig(
        { allowJs: true, sourceMap: true, declaration: true },
        { files: ["data.js", "a.ts", "b.ts"] },
      ),
      "data.js": "mine",
      "a.ts": "export const a = 1;",
      "b.ts": `/// <reference path="b.d.ts" />\nexport const b = 1;`,
      "b.d.ts": "declare const mine: 1;",
    };
    const expected = { "a.js": /1/, "data.js": /^mine$/, "data.js.map": null, "b.d.ts": /mine/ };
    const { check } = openTypes(t, files, compiler);
    await check({ command, errors: ["TS5055", "TS5055"], files: expected });
    await check({ command, edit: { "b.ts": ["1", ""] }, errors: ["TS1109 b.ts"], files: expected });
  });

  test(`${title}: a solution's own options are not judged, and a missing reference is named once`, async (t) => {
    const files = {
      "tsconfig.json": tsconfig({ declarationMap: true }, { files: [], references: [{ path: "none" }] }),
    };
    await openTypes(t, files, compiler).check({ errors: [compiler === "typescript" ? "TS6053" : "TS5083"] });
  });

  test(`${title}: references`, async (t) => {
    const composite = { composite: true, outDir: "dist" };
    const files = {
      "tsconfig.json": JSON.stringify({ files: [], references: [{ path: "app" }, { path: "lib" }] }),
      "lib/tsconfig.json": tsconfig(composite),
      "lib/size.ts": "export const size = () => 1;\n",
      "app/tsconfig.json": tsconfig(composite, { references: [{ path: "../lib" }] }),
      "app/main.ts": `import { size } from "../lib/size";\nexport const n: number = size();\n`,
    };
    await openTypes(t, files, compiler).play({
      "`check` needs no build, and writes nothing": {
        checked: ["app/main.ts", "lib/size.ts"],
        files: { "lib/dist/size.d.ts": null },
      },
      "`build` has its answers": {
        command,
        checked: [],
        files: { "lib/dist/size.js": /1/, "app/dist/main.js": /size/ },
      },
      "unchanged declarations spare the projects above": {
        command,
        edit: { "lib/size.ts": ["1", "2"] },
        checked: ["lib/size.ts"],
        outputs: { written: ["lib/dist/size.js"] },
      },
      "changed ones reach them, whatever is on the disk": {
        edit: { "lib/size.ts": ["2", `"2"`] },
        errors: ["TS2322 app/main.ts"],
      },
    });
  });
}

test("a bundle is made whole, and leaves tsc's build info alone", async (t) => {
  const options = { module: "amd", outFile: "all.js", incremental: true, tsBuildInfoFile: "info" };
  const files = { "tsconfig.json": tsconfig(options), "a.ts": "export const a = 1;", info: "tsc's" };
  const { check } = openTypes(t, files, compilers["TypeScript 5"]);
  await check({ command, outputs: { written: ["all.js"] }, files: { info: /^tsc's$/ } });
});

test("a workspace's packages are built in the order of their dependencies", async (t) => {
  const own = tsconfig({ declaration: true, outDir: "dist" });
  const project = openTypes(t, {
    "package.json": manifest({}, { workspaces: ["packages/*"] }),
    "packages/app/package.json": manifest({}, { name: "app", dependencies: { lib: "*" } }),
    "packages/app/tsconfig.json": own,
    "packages/app/main.ts": `import { size } from "lib";\nexport const n: number = size();\n`,
    "packages/lib/package.json": manifest({}, { name: "lib", main: "dist/index.js" }),
    "packages/lib/tsconfig.json": own,
    "packages/lib/index.ts": "export const size = () => 1;\n",
  });
  await project.play({
    "with nothing built": {
      command,
      edit: { "node_modules/lib": { link: "../packages/lib" } },
      files: { "packages/app/dist/main.js": /size/ },
    },
    "a body": { command, edit: { "packages/lib/index.ts": ["1", "2"] }, checked: ["packages/lib/index.ts"] },
    "a type": { edit: { "packages/lib/index.ts": ["2", "true"] }, errors: ["TS2322 packages/app/main.ts"] },
    "in a package, only it and what it needs": {
      folder: "packages/lib",
      has: { projects: [{ config: "packages/lib/tsconfig.json" }] },
    },
  });
});

test("`test --build` builds first", async (t) => {
  const [A, B] = ["a.test.js", "b.test.js"];
  const { tests } = openTypes(t, {
    ...base,
    [A]: testFile(`assert.equal(require("./dist/a.js").a, 1);`),
    [B]: testFile(`require("./dist/deep/b.js");`),
  });
  const run = "test --affected --build";
  await tests({ command: run, ran: [A, B], failed: [], has: { build: { ok: true } } });
  await tests({ command: run, ran: [] });
  await tests({ command: run, edit: { "src/a.ts": ["1", "2"] }, ran: [A], failed: [A] });
  await tests({
    command: run,
    edit: { "src/a.ts": ["2", `"1"`] },
    status: 1,
    has: { files: [], build: { diagnostics: [{ id: "TS2322" }] } },
  });
  await tests({
    command: `${run} --reporter junit`,
    status: 1,
    text: /<testcase name="TS2322 at src\/a\.ts:1:14"[^>]*><error/,
  });
});
