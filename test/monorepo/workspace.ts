// The files of a workspace: a shared package, and packages whose tests each use one function of it.

import { manifest } from "../commands/project.ts";

export const SHARED = "packages/shared/index.js";
export const testOf = (name: string, of = "add") => `packages/${name}/test/${of}.test.js`;

const HEADS = {
  "node --test": `const { it } = require("node:test"), assert = require("node:assert"), math = require("@shop/shared");`,
  "vitest run": `import { it } from "vitest"; import assert from "node:assert"; import math from "@shop/shared";`,
  other: `const assert = require("node:assert"), math = require("@shop/shared");`,
};

export const shared = {
  "packages/shared/package.json": JSON.stringify({ name: "@shop/shared" }),
  [SHARED]: `exports.add = function add(a, b) {\n  return a + b;\n};\nexports.sub = function sub(a, b) {\n  return a - b;\n};\n`,
};

/** As a package manager links it. */
export const linked = { "node_modules/@shop/shared": { link: "../../packages/shared" } };

/** Each test also checks that it runs in its package's folder. */
export function member(name: string, script = "node --test", functions = ["add"]) {
  const spec = (of) => `${HEADS[script] ?? HEADS.other}
it("${of}", () => {
  assert.match(process.cwd(), /packages.${name}$/);
  assert.equal(math.${of}(2, 1), ${of === "add" ? 3 : 1});
});\n`;
  return {
    [`packages/${name}/package.json`]: manifest({ test: script }, { name: `@shop/${name}` }),
    ...Object.fromEntries(functions.map((of) => [testOf(name, of), spec(of)])),
  };
}
