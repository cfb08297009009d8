// Checks that the disk's inputs are right after a refresh, with no watcher.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { test } from "node:test";
import { content, entry, listing, text } from "../../compiler-db/queries/disk.ts";
import { sightingOf } from "../../daemon/stamp.ts";
import { awaitTick, makeTree, settleStamps } from "./tree.ts";

const file = (bytes, executable = false) => ({
  kind: "file",
  digest: createHash("sha256").update(bytes).digest("hex"),
  executable,
});
const link = (target, absolute = false) => ({ kind: "link", target, absolute });
const [absent, folder, special, plain] = ["absent", "folder", "special", "file"].map((kind) => ({ kind }));
const MB = 2 ** 20;

/** Each step is an edit, and the value that the input then has. */
function checkInput(name, input, path, ...steps) {
  for (const stamps of ["recent", "settled"]) {
    test(`${name} (${stamps})`, async (t) => {
      if (stamps === "settled") settleStamps(t);
      const tree = makeTree(t, {});
      for (const [edit, value] of steps) {
        tree.edit(edit);
        tree.disk.refresh(tree.database);
        assert.deepEqual(await tree.database.get(input, path), value);
        const { revision } = tree.database;
        tree.disk.refresh(tree.database);
        assert.equal(tree.database.revision, revision);
        if (stamps === "settled") awaitTick(tree);
      }
    });
  }
}

checkInput(
  "a file's life",
  content,
  "a",
  [{}, absent],
  [{ a: "one" }, file("one")],
  [{ a: "two" }, file("two")],
  [{ a: { mode: 0o755 } }, file("two", true)],
  [{ a: { folder: true } }, folder],
  [{ a: { fifo: true } }, special],
  [{ a: { link: "/dev/zero" } }, special],
  [{ a: { link: "a" } }, absent],
  [{ a: { size: 3 * MB + 1 } }, file(Buffer.alloc(3 * MB + 1))],
);
checkInput(
  "content through a link",
  content,
  "now/a",
  [{ "v1/a": "1", "v2/a": "2", now: { link: "v1" } }, file("1")],
  [{ now: { link: "v2" } }, file("2")],
  [{ now: { link: "v2/a" } }, absent],
);
checkInput("text", text, "a", [{ a: "\uFEFFé" }, "é"], [{ a: "" }, ""], [{ a: { fifo: true } }, null]);
checkInput(
  "an entry under absent folders",
  entry,
  "a/b/c/d",
  [{}, absent],
  [{ other: "" }, absent],
  [{ "a/b/c/d": "" }, plain],
  [{ "a/b/c/d": { link: "../x" } }, link("../x")],
  [{ "a/b/c/d": { link: "$ROOT/x" } }, link("x", true)],
  [{ a: null }, absent],
  [{ a: "" }, absent],
  [{ a: { folder: true }, "a/b/c/d": { folder: true } }, folder],
);
checkInput(
  "an absent folder becomes a dangling link, whose target appears",
  entry,
  "a/b/c",
  [{ "far/keep": "" }, absent],
  [{ a: { link: "far/away" } }, absent],
  [{ "far/away/b/c": "" }, plain],
);
checkInput(
  "an ancestor is swapped",
  entry,
  "a/b/c",
  [{ "a/b/x": "", "next/b/c": "" }, absent],
  [{ a: { from: "next" } }, plain],
);
checkInput(
  "a listing",
  listing,
  "d",
  [{}, null],
  [{ d: { folder: true } }, []],
  [
    { "d/b": "", "d/B/x": "", "d/a": { link: "b" }, "d/c": { fifo: true } },
    Object.entries({ B: "folder", a: "link", b: "file", c: "special" }),
  ],
  [{ d: { fifo: true } }, null],
);
for (const path of ["a\0b/c", `${"n".repeat(300)}/c`]) {
  checkInput(`content of an impossible name of ${path.length}`, content, path, [{}, absent]);
  checkInput(`entry of an impossible name of ${path.length}`, entry, path, [{}, absent]);
}

test("an edit that keeps size and mtime is seen", async (t) => {
  settleStamps(t);
  const tree = makeTree(t, {});
  for (const bytes of ["one", "two"]) {
    tree.edit({ a: bytes });
    fs.utimesSync(`${tree.root}/a`, 1000, 1000);
    tree.disk.refresh(tree.database);
    assert.deepEqual(await tree.database.get(content, "a"), file(bytes));
    awaitTick(tree);
  }
});

test("a stamp settles after 50 ms, or after 2 s where times have no fraction", () => {
  const isSettled = (ctimeMs, ageMs) => sightingOf({ ctimeMs, mtimeMs: 0, size: 1 }, ctimeMs + ageMs).isSettled;
  assert.deepEqual(
    [isSettled(9000.5, 40), isSettled(9000.5, 60), isSettled(9000, 1900), isSettled(9000, 2100)],
    [false, true, false, true],
  );
});

test("a file whose stamp stands still is read again", { skip: process.platform !== "linux" }, async (t) => {
  settleStamps(t);
  const { disk, database } = makeTree(t, {});
  const before = await database.get(text, "/proc/sys/kernel/random/uuid");
  disk.refresh(database);
  assert.notEqual(await database.get(text, "/proc/sys/kernel/random/uuid"), before);
});

test("a quiet refresh stats each file and each present folder once, and nothing else", async (t) => {
  settleStamps(t);
  const { root, disk, database } = makeTree(t, { "src/a": "" });
  await Promise.all([database.get(content, "src/a"), database.get(text, "src/a")]);
  for (const path of ["src/a", "src/b", "src/gone/deep/c"]) await database.get(entry, path);
  const spies = ["statSync", "lstatSync", "openSync"].map((name) => t.mock.method(fs, name));
  syncBuiltinESMExports();
  disk.refresh(database);
  const paths = spies.flatMap((spy) => spy.mock.calls.map((call) => call.arguments[0]));
  t.mock.restoreAll();
  syncBuiltinESMExports();
  assert.deepEqual(
    paths.filter((path) => path.startsWith(root)),
    [root, `${root}/src`, `${root}/src/a`],
  );
  assert.equal(disk.knownPaths, 4);
});

test("a later read does not hide an edit from the refresh", async (t) => {
  settleStamps(t);
  const { disk, database, edit } = makeTree(t, { a: "one" });
  await database.get(content, "a");
  edit({ a: "three" });
  assert.deepEqual(disk.read("a"), { bytes: Buffer.from("three"), content: file("three") });
  assert.equal(disk.read("nothing"), undefined);
  disk.refresh(database);
  assert.deepEqual(await database.get(content, "a"), file("three"));
});

test("text that grows past 16 MB fails only those who ask for it", async (t) => {
  const { disk, database, edit } = makeTree(t, { big: "", b: "one" });
  await Promise.all([database.get(text, "big"), database.get(text, "b")]);
  edit({ big: { size: 16 * MB + 1 }, b: "two" });
  disk.refresh(database);
  await assert.rejects(database.get(text, "big"), { id: "file-too-large", message: /^big is over 16 MB/ });
  disk.refresh(database);
  assert.equal(await database.get(text, "b"), "two");
});

test("a file past 256 MB counts by its stamp", async (t) => {
  settleStamps(t);
  const tree = makeTree(t, { huge: { size: 256 * MB + 1 } });
  const before = await tree.database.get(content, "huge");
  tree.database.forget();
  tree.disk.forget();
  assert.deepEqual(await tree.database.get(content, "huge"), before);
  fs.appendFileSync(`${tree.root}/huge`, "x");
  tree.disk.refresh(tree.database);
  assert.notDeepEqual(await tree.database.get(content, "huge"), before);
});

const old = { "d/a": "", "d/b": "", "e/a": "", now: { link: "d" }, alias: { link: "d/a" } };
for (const [name, edit, path, what, expected] of [
  ["a neighbour's edit", { "d/b": "x", "d/c": "" }, "now/a", "content", false],
  ["an edit", { "d/a": "x" }, "alias", "content", true],
  ["a link on the way", { now: { link: "e" } }, "now/a", "content", true],
  ["a folder moved into place", { d: { from: "e" } }, "d/a", "content", true],
  ["a deletion", { "d/a": null }, "d/a", "content", true],
  ["absence in a quiet folder", {}, "d/none", "content", false],
  ["absence in a busy folder", { "d/c": "" }, "d/none", "content", true],
  ["known absence in a busy folder", { "d/c": "" }, "d/known", "content", false],
  ["a new child", { "d/c": "" }, "d", "entry", false],
  ["a new folder", { "f/a": "" }, "f", "entry", true],
  ["a new file", { "d/c": "" }, "d/c", "entry", true],
  ["an edit behind a link", { "d/a": "x" }, "alias", "entry", false],
  ["a deletion", { "d/a": null }, "d/a", "entry", false],
] as const) {
  test(`${name} ${expected ? "changes" : "leaves"} the ${what} of ${path}`, async (t) => {
    const tree = makeTree(t, old);
    await tree.database.get(content, "d/known");
    awaitTick(tree, 20);
    const sinceMs = Date.now();
    tree.edit(edit);
    assert.equal(tree.disk.changedSince(path, what, sinceMs), expected);
  });
}
