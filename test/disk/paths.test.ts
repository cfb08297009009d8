// Checks path arithmetic, and `locate` against real links.

import assert from "node:assert/strict";
import { test } from "node:test";
import { locate } from "../../compiler-db/queries/locate.ts";
import { ancestorsOf } from "../../compiler-db/queries/paths.ts";
import { toAbsolute, toRootPath } from "../../native/paths.ts";
import { makeTree } from "./tree.ts";

for (const [root, absolute, path, normal = absolute] of [
  ["/a/b", "/a/b/c/d", "c/d"],
  ["/a/b", "/a/b", "."],
  ["/a/b", "/a/b/", ".", "/a/b"],
  ["/a/b", "/a/b//c/./d/../e/", "c/e", "/a/b/c/e"],
  ["/a/b", "/a/b/..x", "..x"],
  ["/a/b", "/a/bc", "../bc"],
  ["/a/b", "/a", ".."],
  ["/a/b", "/", "/"],
  ["/a/b", "/etc/hosts", "/etc/hosts"],
  ["/", "/etc/hosts", "etc/hosts"],
  ["/", "/", "."],
]) {
  test(`from ${root}, ${absolute} is ${path}`, () => {
    assert.equal(toRootPath(root, absolute), path);
    assert.equal(toAbsolute(root, path), normal);
  });
}

test("ancestors run up to /", () => {
  assert.deepEqual(ancestorsOf("/a/b"), ["/a/b", "/a", "/"]);
  assert.deepEqual(ancestorsOf("/"), ["/"]);
});

const files = {
  "src/deep/a.js": "",
  "src/b.js": "",
  "../outside/c.js": "",
  pipe: { fifo: true },
  deep: { link: "src/deep" },
  physical: { link: "deep/../b.js" },
  absolute: { link: "$ROOT/src/b.js" },
  "absolute-physical": { link: "$ROOT/deep/../b.js" },
  out: { link: "../outside" },
  "../outside/back": { link: "../project/src" },
  device: { link: "/dev/null" },
  loop: { link: "loop/x" },
  dangling: { link: "nothing" },
  slash: { link: "src/b.js/" },
};

for (const [path, kind, real] of [
  [".", "folder", "."],
  ["pipe", "special", "pipe"],
  ["deep/a.js", "file", "src/deep/a.js"],
  ["physical", "file", "src/b.js"],
  ["absolute", "file", "src/b.js"],
  ["absolute-physical", "file", "src/b.js"],
  ["out/c.js", "file", "../outside/c.js"],
  ["out/back/b.js", "file", "src/b.js"],
  ["device", "special", "/dev/null"],
  ["loop", "absent"],
  ["dangling", "absent"],
  ["slash", "absent"],
  ["src/b.js/x", "absent"],
]) {
  test(`${path} is located as ${real ?? kind}`, async (t) => {
    assert.deepEqual(await makeTree(t, files).database.get(locate, path), real ? { kind, real } : { kind });
  });
}
