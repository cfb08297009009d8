// Checks which edits move a trail or a scope and which do not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scope, trail } from "../../compiler-db/queries/trail.ts";
import { makeTree } from "./tree.ts";

const PAD = "node_modules/pad/package.json";
const pad = (json) => ({ [PAD]: { json } });
const own = (json) => ({ "package.json": { json } });
const exported = { ".": { types: "./a.d.ts", import: "./a.js", default: "./b.js" }, "./x/*": "./x/*.js" };
const base = {
  ...own({ name: "shop", exports: "./src/conf/index.js", imports: { "#pad": "pad" } }),
  ...pad({ exports: exported }),
  "node_modules/pad/a.js": "",
  "node_modules/pad/b.js": "",
  "node_modules/old/package.json": { json: { main: "lib" } },
  "node_modules/old/lib/index.js": "",
  "src/conf/index.js": "",
  "src/a b.js": "",
};

/** Every edit starts from `base`. */
function checkTrail({ key, files, moves = [], holds = [] }) {
  test(`${key.mode} ${key.specifier}`, async (t) => {
    for (const edit of [...moves, ...holds]) {
      const tree = makeTree(t, base);
      const before = await tree.database.get(trail, { from: "src", ...key });
      assert.deepEqual(before.files, files);
      tree.edit(edit);
      tree.disk.refresh(tree.database);
      const after = await tree.database.get(trail, { from: "src", ...key });
      assert.equal(after.digest !== before.digest, moves.includes(edit), JSON.stringify(edit));
    }
  });
}

checkTrail({
  key: { mode: "require", specifier: "./conf" },
  files: ["src/conf/index.js"],
  moves: [{ "src/conf.json": "" }, { "src/conf/package.json": { json: { main: "x" } } }, { "package.json": "{" }],
  holds: [{ "src/conf/index.js": "edited" }, { "src/conf/index.json": "" }, { "src/conf.ts": "" }, own({})],
});
checkTrail({
  key: { mode: "require", specifier: "./conf/", extensions: [".ts", ".js"] },
  files: ["src/conf/index.js"],
  moves: [{ "src/conf/index.ts": "" }],
  holds: [{ "src/conf.js": "" }],
});
checkTrail({
  key: { mode: "import", specifier: "./a%20b.js?v=1#top" },
  files: ["src/a b.js"],
  moves: [{ "src/a b.js": { link: "conf/index.js" } }, own({ type: "module" })],
  holds: [{ "src/a%20b.js": "" }],
});
for (const key of [
  { mode: "require", specifier: "pad" },
  { mode: "import", specifier: "pad" },
  { mode: "require", specifier: "#pad" },
]) {
  checkTrail({
    key,
    files: ["node_modules/pad/a.js", "node_modules/pad/b.js"],
    moves: [pad({ exports: { default: "./b.js", import: "./a.js" } }), { "node_modules/pad/b.js": null }],
    holds: [
      pad({ version: "2.0.0", main: "c.js", exports: { ".": { ...exported["."], types: "./b.d.ts" } } }),
      { "../node_modules/pad/index.js": "" },
      { "src/node_modules/other/index.js": "" },
    ],
  });
}
checkTrail({
  key: { mode: "require", specifier: "old/extra", searchPaths: ["vendor"] },
  files: [],
  moves: [{ "../node_modules/old/extra.js": "" }, { "vendor/old/extra.js": "" }],
});
checkTrail({
  key: { mode: "import", specifier: "old" },
  files: ["node_modules/old/lib/index.js"],
  moves: [{ "node_modules/old/lib.js": "" }, { "src/node_modules/old": { folder: true } }],
  holds: [{ "node_modules/old/index.js": "" }],
});
checkTrail({
  key: { mode: "import", specifier: "shop" },
  files: ["src/conf/index.js"],
  moves: [own({ name: "store", exports: "./src/conf/index.js" }), { "src/package.json": "{}" }],
  holds: [own({ name: "shop", exports: "./src/conf/index.js", scripts: { test: "x" } })],
});

test("a trail is the same wherever the root lies", async (t) => {
  const files = { ...base, "node_modules/core": { link: "$ROOT/src/conf" } };
  const trees = ["project", "a/b c/d%20#/e"].map((rootName) => makeTree(t, files, rootName));
  for (const mode of ["require", "import"]) {
    for (const specifier of ["pad", "pad/x/y", "core", "missing", "#pad", "shop", "./a%20b.js", "../../none"]) {
      const key = { from: "src", specifier, mode };
      const [shallow, deep] = await Promise.all(trees.map((tree) => tree.database.get(trail, key)));
      assert.deepEqual(deep, shallow);
    }
  }
});

test("a new script reads the manifest again and nothing else", async (t) => {
  const { disk, database, edit } = makeTree(t, base);
  const keys = ["src", "node_modules/old"].map((from) => ({ from, specifier: "pad", mode: "require" }));
  const [fromSource] = await Promise.all(keys.map((key) => database.get(trail, key)));
  assert.deepEqual(fromSource.manifests, ["package.json", PAD]);
  const events = [];
  database.subscribe((event) => events.push(event));
  edit(own({ ...base["package.json"].json, scripts: { test: "x" } }));
  disk.refresh(database);
  await Promise.all(keys.map((key) => database.get(trail, key)));
  const ran = events.filter(({ kind }) => kind !== "reused").map(({ name, key }) => `${name} ${key}`);
  assert.deepEqual([...new Set(ran)], ["manifest ."]);
});

for (const [folder, edit, moves] of [
  ["src/deep", own({ type: "commonjs" }), true],
  ["src/deep", { "src/package.json": "{}" }, true],
  ["src/deep", { "package.json": '{ "type": "module", }' }, true],
  ["src/deep", own({ type: "module", name: "x" }), false],
  ["src/deep", { "../package.json": "{" }, false],
  ["node_modules/bare", own({ type: "commonjs" }), false],
] as const) {
  test(`${JSON.stringify(edit)} ${moves ? "moves" : "leaves"} the scope of ${folder}`, async (t) => {
    const tree = makeTree(t, own({ type: "module" }));
    const before = await tree.database.get(scope, folder);
    tree.edit(edit);
    tree.disk.refresh(tree.database);
    assert.equal((await tree.database.get(scope, folder)) !== before, moves);
  });
}
