// Checks that the watcher hints, stays within its bounds and keeps no process alive.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { watchForHints } from "../../daemon/watcher.ts";
import { makeTree } from "./tree.ts";

/** Repeats the edit until a watcher on another tree has hinted five times, which stands in for waiting. */
function checkHints(name, { files = {}, edit, maxEntries, hints }) {
  test(name, { timeout: 20_000 }, async (t) => {
    const [tree, control] = [makeTree(t, files), makeTree(t, {})];
    const counts = [0, 0];
    const watchers = [
      watchForHints(tree.root, () => (counts[0] += 1), maxEntries),
      watchForHints(control.root, () => (counts[1] += 1)),
    ];
    await new Promise((resolve) => {
      let round = 0;
      const timer = setInterval(() => {
        round += 1;
        tree.edit({ [edit]: String(round) });
        control.edit({ a: String(round) });
        if (counts[0] > 0 || (!hints && counts[1] >= 5)) resolve();
      }, 60);
      t.signal.addEventListener("abort", () => clearInterval(timer));
      watchers.push({ close: () => clearInterval(timer) });
    });
    for (const watcher of watchers.toReversed()) await watcher.close();
    assert.equal(counts[0] > 0, hints);
  });
}

checkHints("an edit hints", { files: { "src/a": "" }, edit: "src/a", hints: true });
checkHints("installed packages do not", { edit: "lib/node_modules/a", files: { "lib/x": "" }, hints: false });
checkHints("git's files do not", { edit: ".git/index", hints: false });
checkHints("links are not followed", { files: { "../o/a": "", l: { link: "../o" } }, edit: "../o/a", hints: false });
checkHints("too large a project is quiet", { files: { a: "", b: "", c: "" }, edit: "a", maxEntries: 2, hints: false });

test("an open watcher lets the process end", (t) => {
  const { root } = makeTree(t, { "src/a": "" });
  const module = new URL("../../daemon/watcher.ts", import.meta.url).href;
  const script = `import(${JSON.stringify(module)}).then((m) => m.watchForHints(process.argv[1], () => {}))`;
  execFileSync(process.execPath, ["--import", "tsx", "-e", script, root], { timeout: 20_000 });
});
