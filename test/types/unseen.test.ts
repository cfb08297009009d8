// Edits that leave a file's declarations as they are, and still change what `tsc` makes of another file.

import { test } from "node:test";
import { compilers, openTypes, tsconfig } from "./project.ts";

const command = "build";
const checker = { "checker.ts": "export class Checker { ok(x: unknown): asserts x {} }" };

/** The files compile until the edit. */
const CASES = {
  "the type of a `#name`": {
    files: {
      "a.ts": "export class Box<T> { #value?: number }",
      "b.ts": `import { Box } from "./a";\nexport const box: Box<number> = new Box<string>();`,
    },
    edit: { "a.ts": ["number", "T"] },
    errors: ["TS2322 b.ts"],
  },
  "a return type whose literals widen": {
    files: {
      "a.ts": `export function side(up: boolean): "a" | "b" { return up ? "a" : "b"; }`,
      "b.ts": `import { side } from "./a";\nlet up = side(true);\nexport const top: "a" | "b" = up;`,
    },
    edit: { "a.ts": [`: "a" | "b"`, ""] },
    errors: ["TS2322 b.ts"],
  },
  "the value of a computed constant": {
    files: {
      "a.ts": "export const MASK = 1 << 1;",
      "b.ts": `import { MASK } from "./a";\nenum Flag { On = MASK }\nexport const on: Flag = 2;`,
    },
    edit: { "a.ts": ["<< 1", "<< 2"] },
    errors: ["TS2322 b.ts"],
  },
  "the annotation of a variable that a call asserts through": {
    files: {
      ...checker,
      "a.ts": `import { Checker } from "./checker";\nexport const must: Checker = new Checker();`,
      "b.ts": `import { must } from "./a";\nmust.ok(1);`,
    },
    edit: { "a.ts": [": Checker", ""] },
    errors: ["TS2775 b.ts"],
  },
  "that of a property": {
    files: {
      ...checker,
      "a.ts": `import { Checker } from "./checker";\nexport class All { static must: Checker = new Checker(); }`,
      "b.ts": `import { All } from "./a";\nAll.must.ok(1);`,
    },
    edit: { "a.ts": [": Checker", ""] },
    errors: ["TS2775 b.ts"],
  },
  "the copy of a package that stands for the others": {
    files: { ...userOfCopy("one"), ...userOfCopy("two") },
    edit: { "node_modules/one/node_modules/size/index.d.ts": ["number", "string"] },
    errors: ["TS2322 one.ts", "TS2322 two.ts"],
  },
  "an option of a referenced project": {
    files: {
      "tsconfig.json": tsconfig({ isolatedModules: true }, { files: ["b.ts"], references: [{ path: "lib" }] }),
      "lib/tsconfig.json": tsconfig({ composite: true, preserveConstEnums: true }),
      "lib/a.ts": "export const enum Flag { On }",
      "b.ts": `import { Flag } from "./lib/a";\nexport const on: number = Flag.On;`,
    },
    edit: { "lib/tsconfig.json": tsconfig({ composite: true }) },
    errors: ["TS2748 b.ts"],
  },
};

for (const [title, compiler] of Object.entries(compilers)) {
  for (const [name, { files, edit, errors }] of Object.entries(CASES)) {
    test(`${title}: ${name}`, async (t) => {
      const { check } = openTypes(t, { "tsconfig.json": tsconfig({ target: "es2020" }), ...files }, compiler);
      await check({});
      await check({ edit, errors });
    });
  }

  test(`${title}: an import makes a linked package's file the project's own`, async (t) => {
    const files = {
      "tsconfig.json": tsconfig({ rootDir: ".", outDir: "dist" }, { include: ["src"] }),
      "lib/index.ts": "export const size = 1;",
      "src/a.ts": `import "lib";`,
      "src/b.ts": `import "../lib/index";`,
    };
    const { check } = openTypes(t, files, compiler);
    await check({ command, edit: { "node_modules/lib": { link: "../lib" } }, files: { "dist/lib/index.js": /size/ } });
    await check({ command, edit: { "src/b.ts": "export {};" }, files: { "dist/lib/index.js": null } });
  });
}

test("TypeScript 5: a JavaScript module that assigns to a global", async (t) => {
  const files = {
    "tsconfig.json": tsconfig({ allowJs: true, checkJs: true }),
    "space.js": "var Space = {};",
    "a.js": "exports.x = 1;\nSpace.size = 2;",
    "b.ts": "export const size: number = Space.size;",
  };
  const { check } = openTypes(t, files, compilers["TypeScript 5"]);
  await check({});
  await check({ edit: { "a.js": ["2", `"2"`] }, errors: ["TS2322 b.ts"] });
});

function userOfCopy(name) {
  return {
    [`${name}.ts`]: `import { size } from "${name}";\nexport const n: number = size;`,
    [`node_modules/${name}/index.d.ts`]: `export * from "size";`,
    [`node_modules/${name}/node_modules/size/package.json`]: `{ "name": "size", "version": "1.0.0" }`,
    [`node_modules/${name}/node_modules/size/index.d.ts`]: "export const size: number;",
  };
}
