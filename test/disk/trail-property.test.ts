// Compares trails with Node's own resolver over seeded random trees and edits. SEED and ROUNDS widen the search.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { trail } from "../../compiler-db/queries/trail.ts";
import { makeTree } from "./tree.ts";

const TREES = 10;
const STEPS = 8;
const firstSeed = Number(process.env.SEED ?? 1);
const rounds = Number(process.env.ROUNDS ?? 2);
const pick = fc.constantFrom;
const words = (text) => text.trim().split(/\s+/);

const FOLDERS = words(". .. src node_modules/p node_modules/@s/q src/node_modules/p ../node_modules/p");
const NAMES = words("a a.js a.json a/index.js a/index.json a/.js index.js index.json b.js x/a.js a%20.js").concat(
  "a .js",
);
const SPECIFIERS = words(`
  . .. ./ ./a ./a/ ./a.js ../a ../b.js ./a%20.js ./a.js?q#f ./x/../b.js ./x//a.js
  p p/ p/a p/a.js p/x/a p/x/a.js p/a%20.js p/b.js?q p/../p/a @s/q @s/q/a #a #x/a #x/a.js
`);
const KEYS = ["src", "node_modules/p"].flatMap((from) =>
  SPECIFIERS.flatMap((specifier) => ["require", "import"].map((mode) => ({ from, specifier, mode }))),
);

const leaf = pick(null, 7, ...words("./a.js ./b.js ./a ./index.js ./x/*.js ./* ./*.js ./a%20.js ../b.js p p/* @s/q/a"));
const condition = pick("import", "require", "node", "custom", "default", "types");
const mapOf = (key, value) => fc.dictionary(key, value, { maxKeys: 4 });
const flat = fc.oneof(leaf, leaf, fc.array(leaf, { maxLength: 2 }), mapOf(condition, leaf));
const target = fc.oneof(flat, flat, mapOf(condition, flat));
const subpaths = mapOf(pick(...words(". ./a ./* ./x/* ./x/*.js ./*.js ./")), target);
const fields = {
  name: pick("p", "p", "@s/q", "other", 7),
  type: pick("module", "commonjs"),
  main: pick("", 7, ...words("a a/ ./a.js b.js . ./ x/a a%20 a.js?q /a ../p/b.js missing")),
  exports: fc.oneof(target, subpaths, subpaths, mapOf(pick(".", "default"), leaf)),
  imports: mapOf(pick("#a", "#x/*", "#x/*.js", "#*"), target),
};
const json = fc.record(fields, { requiredKeys: [] }).map((value) => JSON.stringify(value));
const broken = fc.oneof(
  pick("", "{", "[]", "null"),
  json.map((text) => text.replace(/^\{"/, '{"x":[tru],"')),
);
const manifest = fc.oneof({ arbitrary: json, weight: 12 }, broken, fc.constant(null));
const at = (...names) => fc.tuple(pick(...FOLDERS), pick(...names)).map((parts) => path.join(...parts));
const link = pick("b.js", "a", "x", "../b.js", "$ROOT/src", "$ROOT/node_modules/@s/q").map((to) => ({ link: to }));
const change = fc.oneof(
  { arbitrary: fc.tuple(at(...NAMES), pick("", "", "", null)), weight: 12 },
  { arbitrary: fc.tuple(at("package.json", "package.json", "a/package.json"), manifest), weight: 5 },
  fc.tuple(at("a", "a.js", "index.js"), link),
  fc.tuple(pick("src/node_modules/p", "../node_modules/p"), fc.oneof(link, pick(null, { folder: true }))),
);
const timeline = fc.tuple(
  fc.array(change, { minLength: 40, maxLength: 70 }),
  fc.array(change, { minLength: STEPS, maxLength: STEPS }),
);

function apply(tree, [name, value]) {
  try {
    tree.edit({ [name]: value });
  } catch (error) {
    // A random change may not fit the tree, such as a file inside a file.
    if (!error.syscall) throw error;
  }
}

function resolveWithNode(trees, conditions) {
  const requests = trees.flatMap(({ root }) => KEYS.map((key) => ({ ...key, parent: `${root}/${key.from}/m.js` })));
  const script = path.join(import.meta.dirname, "resolve-with-node.mjs");
  const flags = ["--no-warnings", "--experimental-import-meta-resolve", ...conditions];
  return JSON.parse(execFileSync(process.execPath, [...flags, script], { input: JSON.stringify(requests), env: {} }));
}

for (let seed = firstSeed; seed < firstSeed + rounds; seed += 1) {
  test(`one digest never stands for two results (seed ${seed})`, async (t) => {
    const timelines = fc.sample(timeline, { seed, numRuns: TREES, unbiased: true });
    const trees = timelines.map(() => makeTree(t, { "src/m.js": "", "node_modules/p/m.js": "" }));
    trees.forEach((tree, index) => timelines[index][0].forEach((first) => apply(tree, first)));
    // Shared by all trees, since a digest must mean the same wherever it is found.
    const results = new Map();
    for (let step = 0; step < STEPS; step += 1) {
      const answers = resolveWithNode(trees, seed % 2 ? [] : ["--conditions=custom"]);
      for (const [index, tree] of trees.entries()) {
        tree.disk.refresh(tree.database);
        for (const key of KEYS) {
          const { file, error } = answers.shift();
          const { digest, files } = await tree.database.get(trail, key);
          const result = error ?? path.relative(tree.root, file);
          const where = `${JSON.stringify(key)} in tree ${index} at step ${step}`;
          assert.ok(error || files.includes(result), `${where} gives ${result}, not one of ${files.join()}`);
          const id = JSON.stringify([key, digest]);
          assert.equal(result, results.get(id) ?? result, `${where} gives ${result}, and gave ${results.get(id)}`);
          results.set(id, result);
        }
        apply(tree, timelines[index][1][step]);
      }
    }
  });
}
