// A small TypeScript project in which each file has several versions. The first is the one with which all compiles.

export type Layout = "single" | "references";

/** `null` is a file that is not there. */
export type Versions = readonly (string | null)[];

const OPTIONS = { strict: true, target: "es2022", lib: ["es2022"], module: "nodenext", types: ["clock"] };
const OUTPUTS = { resolveJsonModule: true, skipLibCheck: true, declaration: true, sourceMap: true, outDir: "dist" };

const OPTION_CHANGES: readonly object[] = [
  {},
  { strict: false },
  { noEmitOnError: true },
  { noUnusedLocals: true, noUncheckedIndexedAccess: true },
  { declarationMap: true, removeComments: true },
  { isolatedModules: true },
  { preserveConstEnums: true, inlineSources: true },
  { target: "es2017", newLine: "crlf", emitBOM: true },
  { outDir: "out", sourceMap: false },
  { emitDeclarationOnly: true, stripInternal: true },
  { types: [] },
  { noSuchOption: true },
];

const CORE: Readonly<Record<string, Versions>> = {
  "sum.ts": [
    `export function sum(a: number, b: number): number {\n  return a + b;\n}\n`,
    `export function sum(a: number, b: number): number {\n  const unused = 1;\n  return b + a;\n}\n`,
    `export function sum(a: number, b: number): number {\n  return "" + a + b;\n}\n`,
    `// Moved down.\r\n\r\nexport function sum(a: number, b: number, c: number): number {\r\n  return a + b + c;\r\n}\r\n`,
    `\uFEFF/** Adds. */\nexport function sum(a: number, b = 0): number {\n  return a + b;\n}\n`,
    `export function sum(a: number {\n`,
    null,
  ],
  "inferred.ts": [
    `function hidden() {\n  return 1;\n}\nexport const size = () => hidden();\nexport const modes = ["a", "b"] as const;\n`,
    `function hidden() {\n  return 2 + 1;\n}\nexport const size = () => hidden();\nexport const modes = ["b", "a"] as const;\n`,
    `function hidden() {\n  return "1";\n}\nexport const size = () => hidden();\nexport const modes = ["a", "b"] as const;\n`,
    `function hidden() {\n  return [1][0];\n}\nexport const size = () => hidden();\nexport const modes = ["c", "b"] as const;\n`,
    `function hidden() {\n  return size();\n}\nexport const size = () => hidden();\nexport const modes = ["a"] as const;\n`,
  ],
  "level.ts": [
    `export const enum Level { Low = 1, High = 2 }\n`,
    `export const enum Level { Low = 5, High = Low * 2 }\n`,
    `export enum Level { Low = 1, High = 2 }\n`,
    `export const enum Level { Low = 1 }\n`,
    `export const enum Level { Low = "low", High = "high" }\n`,
  ],
  "shape.ts": [
    `export interface Shape { sides: number }\nexport class Box { private width = 1; area(): number { return this.width; } }\n`,
    `export interface Shape { sides: number }\nexport class Box { private width = "1"; area(): number { return 2; } }\n`,
    `export interface Shape { sides: number; name: string }\nexport class Box { private width = 1; area() { return 1; } }\n`,
    `export interface Shape { sides: number }\nexport interface Box { width: number; area(): number }\n`,
    `export interface Shape { sides: number }\nexport class Box { width = 1;\n/** @internal */\narea(): number { return 1; } }\n`,
  ],
  "mask.ts": [`export const MASK = 1 << 1;\n`, `export const MASK = 1 << 2;\n`],
  "cell.ts": [`export class Cell<T> { #value?: number }\n`, `export class Cell<T> { #value?: T }\n`],
  "side.ts": [
    `export function side(up: boolean): "a" | "b" { return up ? "a" : "b"; }\n`,
    `export function side(up: boolean) { return up ? "a" : "b"; }\n`,
  ],
  "index.ts": [
    `export * from "./sum.js";\nexport * from "./inferred.js";\nexport { Level } from "./level.js";\nexport * from "./shape.js";\n`,
    `export * from "./shape.js";\nexport * from "./level.js";\nexport { sum } from "./sum.js";\nexport * from "./inferred.js";\n`,
    `export type * from "./sum.js";\nexport * from "./inferred.js";\nexport * from "./level.js";\nexport * from "./shape.js";\n`,
    `export * from "./sum.js";\nexport * from "./inferred.js";\nexport * from "./level.js";\nexport * from "./shape.js";\nexport * from "./later.js";\n`,
    `export * from "./sum.js";\nexport * from "./level.js";\nexport * from "./shape.js";\n`,
  ],
  "later.ts": [null, `export const later = 1;\n`, `export const sum = "twice";\n`],
};

function appFiles(core: string): Record<string, Versions> {
  const from = `from "${core}/index.js";`;
  return {
    "main.ts": [
      `import { Box, Level, size, sum } ${from}\nexport const total: number = sum(size(), Level.High) + new Box().area();\nexport const width: number = new Box()["width"];\n`,
      `import { sum } ${from}\nimport { made } from "./made.js";\nexport const total = sum(made.count, 2);\n`,
    ],
    "made.ts": [
      `import { Box, modes, size } ${from}\nexport const made = { count: size(), box: new Box(), mode: [...modes].pop() };\n`,
      `import * as core ${from}\nexport const made = { count: 1, ...core };\n`,
    ],
    "square.ts": [`import type { Shape } ${from}\nexport const square: Shape = { sides: 4 };\n`, null],
    "flags.ts": [`import { MASK } from "${core}/mask.js";\nexport const shown = \`mask \${MASK}\`;\n`],
    "cells.ts": [`import { Cell } from "${core}/cell.js";\nexport const cell: Cell<number> = new Cell<string>();\n`],
    "sides.ts": [`import { side } from "${core}/side.js";\nlet up = side(true);\nexport const top: "a" | "b" = up;\n`],
    "far.ts": [
      `import { made } from "./made.js";\nexport const count: number = made.count;\nexport const mode = made.mode;\n`,
    ],
    "augment.ts": [
      null,
      `export {};\ndeclare module "${core}/shape.js" { interface Shape { colour: string } }\n`,
      `export {};\ndeclare module "${core}/shape.js" { interface Shape { colour?: string } }\n`,
      `export {};\ndeclare global { interface Settings { port: string } }\n`,
      `export {};\ndeclare global { interface Settings { host: string } }\n`,
    ],
    "globals.d.ts": [
      `declare const VERSION: number;\ninterface Settings { port: number }\n`,
      `declare const VERSION: string;\ninterface Settings { port: number }\n`,
      `declare const VERSION: number;\ninterface Settings { port: number }\nexport {};\n`,
      null,
    ],
    "uses.ts": [
      `import data from "./data.json";\nimport { pad } from "pad";\nexport const all: number[] = [VERSION, now(), data.limit, pad(1)];\nexport const settings: Settings = { port: 1 };\n`,
    ],
    "data.json": [`{ "limit": 1 }`, `{ "limit": 2, "more": [true] }`, `{ "limit": "none" }`, null],
    "deep/new.ts": [null, `export const fresh = 1;\n`, `export const fresh: string = 1;\n`, `export const = ;\n`],
  };
}

const INSTALLED: Readonly<Record<string, Versions>> = {
  "package.json": [`{ "private": true }`, `{ "private": true, "type": "module" }`],
  "node_modules/@types/clock/index.d.ts": [
    `declare function now(): number;\n`,
    `declare function now(): Date;\n`,
    null,
  ],
  "node_modules/pad/package.json": [`{ "types": "one.d.ts" }`, `{ "types": "two.d.ts" }`, `{ "exports": "./none.js" }`],
  "node_modules/pad/one.d.ts": [
    `export function pad(n: number): number;\n`,
    `export function pad(n: string): number;\n`,
  ],
  "node_modules/pad/two.d.ts": [`export function pad(n: number): string;\n`],
};

export function modelOf(layout: Layout): ReadonlyMap<string, Versions> {
  const under = (folder: string, files: Readonly<Record<string, Versions>>): [string, Versions][] =>
    Object.entries(files).map(([name, versions]) => [`${folder}/${name}`, versions]);
  const configs = (own: object, rest: object = {}): Versions =>
    [...OPTION_CHANGES, {}].map((change, at) => {
      const compilerOptions = { ...OPTIONS, ...OUTPUTS, rootDir: "src", ...own, ...change };
      const text = JSON.stringify({ compilerOptions, include: ["src", "src/**/*.json"], ...rest }, null, 2);
      return at < OPTION_CHANGES.length ? text : text.replace(",", "");
    });
  const own: (readonly [string, Versions])[] =
    layout === "single"
      ? [["tsconfig.json", configs({})], ...under("src/core", CORE), ...under("src", appFiles("./core"))]
      : [
          ["tsconfig.json", [JSON.stringify({ files: [], references: [{ path: "app" }, { path: "core" }] })]],
          ["core/tsconfig.json", configs({ composite: true })],
          ["app/tsconfig.json", configs({ composite: true }, { references: [{ path: "../core" }] })],
          ...under("core/src", CORE),
          ...under("app/src", appFiles("../../core/src")),
        ];
  return new Map([...Object.entries(INSTALLED), ...own]);
}
