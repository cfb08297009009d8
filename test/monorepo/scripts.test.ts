// Which suites a monorepo's root script, its configuration and the caller's folder lead to.

import { test } from "node:test";
import { config, manifest, openProject, testFile } from "../commands/project.ts";
import { linked, member, shared, testOf } from "./workspace.ts";

const [A, B] = [testOf("a"), testOf("b")];
const command = "test --affected";
const root = (scripts) => ({ "package.json": manifest(scripts, { workspaces: ["packages/*"] }) });
const covers = (...paths) => ({ command, has: { files: paths.map((path) => ({ path })) } });
const refused = (pattern, id = "no-runner") => ({ command, error: [id, pattern] });

function openWorkspace(t, files) {
  const project = openProject(t, { ...shared, ...member("a"), ...member("b"), ...files });
  project.edit(linked);
  return project;
}

test("the root scripts of npm and Yarn", async (t) => {
  const script = (text, step) => [text, { edit: root({ test: text }), ...step }];
  await openWorkspace(t, root({})).play({
    "no script": { command, ran: [A, B], has: { notices: [/These have none: packages\/shared/] } },
    ...Object.fromEntries([
      script("npm test --workspaces --if-present", { ...covers(A, B), ran: [] }),
      script("npm run test -w packages/b && npm t -w @shop/a", covers(A, B)),
      script("npm test --workspace=@shop/b", covers(B)),
      script("yarn workspaces foreach -Apt run test", covers(A, B)),
      script("yarn workspaces foreach --all --exclude @shop/a run test", covers(B)),
      script("yarn workspace @shop/a test", covers(A)),
      script("npm test --workspaces", {
        ...covers(A, B),
        status: 1,
        has: { steps: [{ label: 'packages/shared: no "test" script', status: "failed" }] },
      }),
      script("false && npm test -ws --if-present", { command, status: 1, notRun: [A, B] }),
      script("npm test -w absent", refused(/no package matches absent/, "script-not-understood")),
      script("turbo run test", refused(/turbo run test[^]*\{ "suites": \[\{ "folder": "\*\*" \}\] \}/)),
      script("nx run-many -t test", refused(/"folder": "\*\*"/)),
      script("yarn workspaces foreach --since run test", refused(/"folder": "\*\*"/)),
      script("lerna run test", refused(/"test:all": "npm run build && npm run test --workspaces --if-present"/)),
    ]),
    "the first configuration that is shown works": { edit: config({ suites: [{ folder: "**" }] }), ...covers(A, B) },
    "and so does the second": {
      edit: {
        ...root({ build: "echo built", "test:all": "npm run build && npm run test --workspaces --if-present" }),
        ...config({ script: "test:all" }),
      },
      ...covers(A, B),
      stderr: /^built$/m,
    },
    "the root's variables reach each package": {
      edit: {
        "dever.config.json": null,
        ...root({ test: "WORD=far npm test -w @shop/a" }),
        "packages/a/word.test.js": testFile("note(process.env.WORD + ' ' + process.env.npm_package_name)"),
      },
      command,
      notes: "far @shop/a",
    },
  });
});

test("a pnpm workspace", async (t) => {
  const yaml = (text) => ({ "pnpm-workspace.yaml": text });
  const script = (text) => ({ "package.json": manifest({ test: text }) });
  const noting = (name, rest) => ({
    [`packages/${name}/package.json`]: manifest(
      { pretest: `printf '${name} ' >> "$NOTES"`, test: "node --test" },
      { name: `@shop/${name}`, ...rest },
    ),
  });
  await openWorkspace(t, {
    ...script("pnpm -r test"),
    ...yaml("\uFEFF# Ours.\r\nall: &all\r\n  - packages/** # deep\r\n  - '!**/fixtures/**'\r\npackages: *all\r\n"),
    ...noting("a", { dependencies: { "@shop/b": "workspace:*" } }),
    ...noting("b"),
    "packages/shared/fixtures/x/package.json": manifest({ test: "exit 1" }),
    "packages/shared/node_modules/y/package.json": manifest({ test: "exit 1" }),
  }).play({
    "a package's steps run after those of its dependencies": { command, ran: [A, B], notes: "b a" },
    "in a package, only its own": { ...covers(A), folder: "packages/a", ran: [], notes: "a" },
    "a filter by folder": { edit: script(`pnpm --filter "./packages/*" --filter '!b' run test`), ...covers(A) },
    "a filter by dependents is refused": {
      edit: script("pnpm --filter ...@shop/b test"),
      ...refused(/"folder": "\*\*"[^]*pnpm -r run test/),
    },
    "a script with no runner runs whole, and its failure holds no other package back": {
      edit: { ...script("pnpm -r test"), "packages/b/package.json": manifest({ test: "exit 3" }, { name: "@shop/b" }) },
      command: `${command} --no-steps`,
      status: 1,
      has: {
        files: [{ path: A, status: "passed" }],
        steps: { 0: { label: "packages/b: exit 3", status: "failed" } },
        notices: [/packages\/b runs as a whole every time/],
      },
    },
    "a broken manifest is named": {
      edit: { "packages/b/package.json": "{,}" },
      ...refused(/^packages\/b\/package\.json:1:2/, "invalid-manifest"),
    },
    "so is a broken list, from a package too": [
      {
        edit: yaml("packages:\n  - 'packages/*\n"),
        folder: "packages/a",
        ...refused(/^pnpm-workspace\.yaml:\d+:\d+/, "invalid-workspace"),
      },
      { edit: yaml("packages: packages/*"), ...refused(/must be a list/, "invalid-workspace") },
    ],
  });
});

test("folders that no workspace lists", async (t) => {
  const files = { "package.json": manifest({ test: "nx run-many -t test" }), "nx.json": "{}" };
  await openWorkspace(t, { ...files, "packages/b/slow/x.test.js": testFile() }).play({
    "the refusal shows the configuration": refused(/"folder": "packages\/\*"/),
    "a suite's globs are relative to each folder": {
      edit: config({ suites: [{ folder: "packages/*", include: "**/*.test.js", exclude: "slow/**" }] }),
      command,
      ran: [A, B],
    },
    "a command in one covers that one": { ...covers(B), folder: "packages/b" },
    "a folder that is not there": {
      edit: config({ suites: [{ folder: "pakages/a" }] }),
      ...refused(/"pakages\/a" in suites is no folder/, "invalid-config"),
    },
  });
});

test("a file in two suites has a verdict for each", async (t) => {
  const FILE = "rate.test.js";
  const [LOW, HIGH] = ["RATE=low node --test", "RATE=high node --test"];
  await openProject(t, {
    "package.json": manifest({ low: LOW, high: HIGH }),
    ...config({ suites: [{ script: "low" }, { script: "high" }] }),
    "low.txt": "1",
    "high.txt": "2",
    [FILE]: testFile(`note(process.env.RATE); assert.ok(fs.readFileSync(process.env.RATE + ".txt", "utf8"));`),
  }).play({
    "both run, and then neither": [
      { command, notes: "low high", has: { files: [{ suite: LOW }, { suite: HIGH }] } },
      { command, ran: [] },
    ],
    "an edit runs it in the one suite that it bears on": [
      { edit: { "high.txt": "" }, command: "affected", has: { tests: [{ path: FILE, suite: HIGH }] } },
      { command, status: 1, notes: "high", text: /^test rate.test.js \[RATE=high node --test\] \.\.\. FAILED$/m },
    ],
  });
});
