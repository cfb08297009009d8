// The small projects that the self-tests are tried on.

import fs from "node:fs";
import path from "node:path";
import { temporaryFolder } from "../daemon/fixture.ts";

export const javascript = {
  "package.json": '{ "scripts": { "test": "node -e \\"fs.writeFileSync(process.env.MARK, \'\')\\" && node --test" } }',
  "lib/sum.js": 'const one = require("one");\nexports.sum = (a, b) => {\n  return a + b * one + 1;\n};\n',
  "test/sum.test.js": 'require("../lib/sum");\nrequire("node:fs").writeFileSync(process.env.MARK, "");\n',
  "node_modules/one/index.js": "module.exports = 1;\n",
};

export const typescript = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  "src/sum.ts": "export function sum(a: number, b: number): number {\n  return a + b + 1;\n}\n",
  "src/sum.test.ts": 'import { sum } from "@/sum";\nsum(1, 2);\n',
};

/** A value that starts with `-> ` makes a link. */
export function createTree(t, files) {
  const folder = temporaryFolder();
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [file, text] of Object.entries(files)) {
    const target = path.join(folder, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (text.startsWith("-> ")) fs.symlinkSync(text.slice(3).replace("$TOP", folder), target);
    else fs.writeFileSync(target, text);
  }
  return folder;
}

/** Any write beneath the folder changes this. */
export function stampsIn(folder) {
  return ["", ...fs.readdirSync(folder, { recursive: true })].map((name) => [
    name,
    fs.lstatSync(path.join(folder, name)).ctimeMs,
  ]);
}
