// What `check` reports, and which files it has checked again for that.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { treeOf } from "../../tools/soak/processes.ts";
import { config } from "../commands/project.ts";
import { untilGone } from "../daemon/fixture.ts";
import { compilers, openTypes, tsconfig } from "./project.ts";

const base = {
  "tsconfig.json": tsconfig(),
  "sum.ts": "export function sum(a: number) { return a + 1; }\n",
  "middle.ts": `import { sum } from "./sum";\nexport const twice = (): number => sum(sum(1));\n`,
  "top.ts": `import { twice } from "./middle";\nexport const n: number = twice();\n`,
  "apart.ts": "export const apart = 1;\n",
};
const ALL = ["apart.ts", "middle.ts", "sum.ts", "top.ts"];

for (const [title, compiler] of Object.entries(compilers)) {
  test(`${title}: a file is checked again only when it, or what it can see, has changed`, async (t) => {
    const project = openTypes(t, base, compiler);
    await project.play({
      "at first every file, and then none": [{ checked: ALL }, { checked: [] }],
      "an edit to a body": { edit: { "sum.ts": ["+ 1", "+ 2"] }, checked: ["sum.ts"] },
      "an inferred type reaches its importer, and stops there": {
        edit: { "sum.ts": ["+ 2", `+ "2"`] },
        errors: ["TS2322 middle.ts", "TS2345 middle.ts"],
        checked: ["middle.ts", "sum.ts"],
      },
      "results survive a restart": [project.restart, { errors: ["TS2322 middle.ts", "TS2345 middle.ts"], checked: [] }],
      "an edit while no daemon runs": [project.restart, { edit: { "sum.ts": [`"2"`, "2"] } }],
      "a new module": {
        edit: { "new.ts": "export const s: string = 1;" },
        errors: ["TS2322 new.ts"],
        checked: ["new.ts"],
      },
      "a removed one": { edit: { "new.ts": null, "sum.ts": null }, errors: ["TS2307 middle.ts"] },
      "a global reaches every file": [
        { edit: { "sum.ts": base["sum.ts"], "apart.ts": "export const apart = LIMIT;" }, errors: ["TS2304 apart.ts"] },
        { edit: { "limit.d.ts": "declare const LIMIT: number;" }, checked: ALL },
      ],
      "an option": {
        edit: { "tsconfig.json": tsconfig({ noUnusedLocals: true }), "top.ts": ["export ", ""] },
        errors: ["TS6133 top.ts"],
      },
    });
  });

  test(`${title}: a configuration that is broken gives TypeScript's own diagnostic`, async (t) => {
    const configured = (text, rest = {}) => ({ "tsconfig.json": text, ...rest });
    await openTypes(t, base, compiler).play({
      "with comments, CRLF and a byte order mark it is not": {
        edit: configured(`\uFEFF// Ours.\r\n${tsconfig()}\r\n`),
      },
      "its syntax": { edit: configured(tsconfig().replace(",", " ")), errors: ["TS1005 tsconfig.json"] },
      "an unknown option": { edit: configured(tsconfig({ nothing: true })), errors: ["TS5023 tsconfig.json"] },
      "a ring of `extends`": {
        edit: configured(tsconfig({}, { extends: "./other.json" }), {
          "other.json": `{ "extends": "./tsconfig.json" }`,
        }),
        errors: ["TS18000"],
      },
      "a ring of references": {
        edit: configured(tsconfig({}, { references: [{ path: "./other.json" }] }), {
          "other.json": `{ "references": [{ "path": "." }] }`,
        }),
        errors: ["TS6202"],
      },
    });
  });
}

test("a diagnostic as JSON, as text and as an annotation", async (t) => {
  const source = `interface Box { width: number }\r\nexport const é: Box = { width: "%\\n" };\r\n`;
  const span = { path: "a.ts", line: 2, column: 25, endLine: 2, endColumn: 30 };
  const message = "Type 'string' is not assignable to type 'number'.";
  const errors = ["TS2322 a.ts"];
  await openTypes(t, { "tsconfig.json": tsconfig(), "a.ts": source }).play({
    JSON: {
      errors,
      has: {
        ok: false,
        diagnostics: [{ id: "TS2322", severity: "error", message, span, related: [{ span: { line: 1, column: 17 } }] }],
      },
    },
    text: {
      errors,
      text: /^a\.ts:2:25: error TS2322: Type.*\n.*\n> 2 \| export.*\n +\| {25}\^{5}\n[^]*a\.ts:1:17: note: [^]*check result: FAILED\. 1 error; 0 files checked\n$/,
    },
    GitHub: {
      command: "check --reporter github",
      errors,
      text: /^::error file=a\.ts,line=2,endLine=2,col=25,endColumn=30,title=TS2322::Type 'string'/,
    },
  });
});

test("which configuration and which compiler", async (t) => {
  const project = openTypes(t, { "a.ts": "export const f = (x) => x;" });
  const fake = (version) => ({ "node_modules/typescript/package.json": JSON.stringify({ version }) });
  await project.play({
    "with neither, strict defaults and Dever's own": {
      errors: ["TS7006 a.ts"],
      has: { projects: [{ typescript: /^7\./ }], notices: [/no tsconfig\.json/] },
    },
    "one that is named": { edit: { "loose.json": tsconfig({ strict: false }) }, command: "check loose.json" },
    "one from dever.config.json": { edit: config({ tsconfig: { check: ".\\loose.json" } }) },
    "one that is not there": { command: "check nothing", error: ["no-tsconfig", /^nothing is neither/] },
    "a TypeScript that is too old": { edit: fake("4.9.5"), error: ["unsupported-typescript", /4\.9\.5.*5, 6 or 7/] },
  });
});

test("a compiler that crashes", async (t) => {
  const project = openTypes(t, base);
  await t.test("between two commands is started again", { skip: process.platform !== "linux" }, async () => {
    await project.check({});
    const { pid } = await project.json(["daemon", "status"]);
    const native = treeOf([pid]).find(({ words }) => /\/@typescript\/typescript-/.test(words));
    assert.ok(native);
    process.kill(native.pid, "SIGKILL");
    await untilGone(native.pid);
    await project.check({ edit: { "apart.ts": "export const s: string = 1;" }, errors: ["TS2322 apart.ts"] });
  });
  await t.test("every time fails the command, and leaves nothing stale", async () => {
    const edit = {
      "node_modules/typescript/package.json": `{ "version": "5.9.0" }`,
      "node_modules/typescript/lib/typescript.js": "process.exit(9);",
    };
    await project.check({
      edit,
      error: ["compiler-crashed", /^TypeScript 5\.9\.0 failed on tsconfig\.json: .*code 9/],
    });
    fs.rmSync(project.at("node_modules"), { recursive: true });
    await project.check({ edit: { "apart.ts": "export const s: number = '';" }, errors: ["TS2322 apart.ts"] });
  });
});

test("the explanation of a file outside rootDir follows the configuration", async (t) => {
  const configured = (include) => ({ "tsconfig.json": tsconfig({ rootDir: "src" }, { include }) });
  const project = openTypes(t, { "src/a.ts": `import "../b";`, "b.ts": "export {};" }, "typescript5");
  for (const pattern of ["*.ts", "b*.ts"]) {
    const { diagnostics } = await project.check({ edit: configured(["src", pattern]), errors: ["TS6059 src/a.ts"] });
    assert.ok(diagnostics[0].message.includes(`pattern '${pattern}'`), diagnostics[0].message);
  }
});
