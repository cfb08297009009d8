import { type Case, fails, play, runs, skips } from "./play.ts";

const reads = (expression: string): Case => ({
  files: { "d/x.txt": "one", "d/y.txt": "other" },
  test: `const x = here("d/x.txt");\nassert.equal(String(${expression}), "one");`,
  steps: [skips({ "d/y.txt": "changed" }), fails({ "d/x.txt": "two" }, /d\/x\.txt changed/)],
});
const probes = (expression: string): Case => ({
  test: `const x = here("d/x.txt");\nconst found = async () => { try { return Boolean(${expression}); } catch { return false; } };\nassert.equal(await found(), false);`,
  steps: [skips({ "d/y.txt": "" }), fails({ "d/x.txt": "" }, /has appeared/)],
});
const lists = (expression: string): Case => ({
  files: { "d/e/x.txt": "" },
  test: `const d = here("d");\nassert.equal((${expression}).length, 2);`,
  steps: [skips({ "d/e/x.txt": "changed" }), fails({ "d/e/y.txt": "" }, /names in .*d\/e\//)],
});
const scratch = `const tmp = fs.mkdtempSync(require("node:os").tmpdir() + "/case-");
process.on("exit", () => fs.rmSync(tmp, { recursive: true }));\n`;

play("reads, probes and listings", {
  "readFileSync as a buffer": reads("fs.readFileSync(x)"),
  "readFile with a callback": reads(`await require("node:util").promisify(fs.readFile)(x)`),
  "readFile by URL": reads(`await fs.promises.readFile(new URL("d/x.txt", import.meta.url))`),
  "a path in a buffer": reads("fs.readFileSync(Buffer.from(x))"),
  "a descriptor": reads("fs.readFileSync(fs.openSync(x))"),
  "a file handle": reads(`await fs.promises.open(x, "r+").then((h) => h.readFile().finally(() => h.close()))`),
  "a stream": reads("await fs.createReadStream(x).toArray()"),
  "a blob": reads("await (await fs.openAsBlob(x)).text()"),
  "after a change of folder": reads(`(process.chdir(here("d")), fs.readFileSync("x.txt"))`),
  "a copy of a file": reads(`(fs.copyFileSync(x, here("copy")), fs.readFileSync(here("copy")))`),
  "a copy of a folder": {
    files: { "d/e/x.txt": "one" },
    test: `${scratch}fs.cpSync(here("d"), tmp + "/d", { recursive: true });\nassert.equal(fs.readFileSync(tmp + "/d/e/x.txt", "utf8"), "one");`,
    steps: [runs({ "d/new.txt": "" }), fails({ "d/e/x.txt": "two" })],
  },
  "through a link that the test made": {
    files: { "d/x.txt": "one" },
    test: `${scratch}fs.symlinkSync(here("d"), tmp + "/d");\nassert.equal(fs.readFileSync(tmp + "/d/x.txt", "utf8"), "one");`,
    steps: [fails({ "d/x.txt": "two" })],
  },
  "through a link that the test points at two things in turn": {
    files: { a: "a", b: "b" },
    test: `${scratch}for (const name of ["a", "b"]) {
  fs.symlinkSync(here(name), tmp + "/now");
  assert.equal(fs.readFileSync(tmp + "/now", "utf8"), name);
  fs.unlinkSync(tmp + "/now");
}`,
    steps: [fails({ b: "changed" })],
  },
  "a size by descriptor": {
    files: { x: "x" },
    test: `assert.equal(fs.fstatSync(fs.openSync(here("x"), "a")).size, 1);`,
    steps: [fails({ x: "xx" })],
  },
  "a time by file handle": {
    files: { x: "x" },
    test: `const handle = await fs.promises.open(here("x"));\nassert.ok((await handle.stat()).mtimeMs);\nawait handle.close();`,
    steps: [runs({ x: "x" }, /modification time/)],
  },
  "up from a link": {
    files: { "d/e/keep": "", "d/x.txt": "one", "x.txt": "decoy", e: { link: "d/e" } },
    test: `assert.equal(fs.readFileSync(here("e") + "/../x.txt", "utf8"), "one");`,
    steps: [skips({ "x.txt": "changed" }), fails({ "d/x.txt": "two" })],
  },
  "an env file": {
    files: { ".env": "FROM_FILE=one" },
    test: `process.loadEnvFile(here(".env"));\nassert.equal(process.env.FROM_FILE, "one");`,
    steps: [fails({ ".env": "FROM_FILE=two" })],
  },
  existsSync: probes("fs.existsSync(x)"),
  "exists, promisified": probes(`await require("node:util").promisify(fs.exists)(x)`),
  access: probes("!(await fs.promises.access(x))"),
  stat: probes("fs.statSync(x, { throwIfNoEntry: false })"),
  lstat: probes("await fs.promises.lstat(x)"),
  "native realpath": probes("fs.realpathSync.native(x)"),
  "a read that fails": probes("fs.readFileSync(x)"),
  "a recursive readdir": lists("fs.readdirSync(d, { recursive: true })"),
  "a recursive opendir": lists(
    "await (async (all) => { for await (const each of await fs.promises.opendir(d, { recursive: true })) all.push(each); return all; })([])",
  ),
  "a file's kind, and not its content": {
    files: { "x.txt": "one" },
    test: `assert.ok(fs.statSync(here("x.txt")).isFile());`,
    steps: [skips({ "x.txt": "changed" }), fails({ "x.txt": null })],
  },
  "a file's size": {
    files: { "x.txt": "one" },
    test: `assert.equal((await fs.promises.stat(here("x.txt"))).size, 3);`,
    steps: [fails({ "x.txt": "three" })],
  },
  "a file's time": {
    files: { "x.txt": "one" },
    test: `assert.ok(fs.statSync(here("x.txt")).mtime.getTime() > 0);`,
    steps: [runs({ "x.txt": "one" }, /modification time/)],
  },
  "a link's target": {
    files: { x: { link: "one" } },
    test: `assert.equal(fs.readlinkSync(here("x")), "one");`,
    steps: [fails({ x: { link: "two" } })],
  },
  "the right to execute": {
    files: { x: { program: "" } },
    test: `fs.accessSync(here("x"), fs.constants.X_OK);`,
    steps: [fails({ x: null }), fails({ x: "" })],
  },
});

play("what a test writes", {
  "written, then read": {
    test: `fs.writeFileSync(here("out"), String(Math.random()));\nfs.readFileSync(here("out"));`,
    steps: [skips({ out: "changed" })],
  },
  "read, then written": {
    files: { count: "" },
    test: `fs.writeFileSync(here("count"), fs.readFileSync(here("count")) + "x");`,
    always: /count, which changed while it ran/,
  },
  "changed and put back": {
    files: { x: "one" },
    test: `const text = fs.readFileSync(here("x"));\nfs.writeFileSync(here("x"), "two");\nfs.writeFileSync(here("x"), text);`,
    always: /changed while it ran/,
  },
  "a folder that it makes and leaves": {
    test: `fs.mkdirSync(here("a/b"), { recursive: true });\nfs.writeFileSync(here("a/b/x"), "");\nassert.ok(!fs.existsSync(here("a/y")));`,
    steps: [fails({ "a/y": "" })],
  },
  "a folder that it makes, lists and removes": {
    test: `fs.mkdirSync(here("a/b"), { recursive: true });
fs.writeFileSync(here("a/b/x"), "");
assert.deepEqual(fs.readdirSync(here("a/b")), ["x"]);
fs.rmSync(here("a"), { recursive: true });`,
    steps: [fails({ "a/b/y": "" })],
  },
  "a folder that must be new": {
    test: `fs.mkdirSync(here("a"));\nfs.rmdirSync(here("a"));`,
    steps: [fails({ "a/y": "" })],
  },
  "a copy into a folder that is there": {
    files: { "from/x": "one", "to/keep": "" },
    test: `fs.cpSync(here("from"), here("to"), { recursive: true });\nassert.equal(fs.readFileSync(here("to/x"), "utf8"), "one");`,
    steps: [fails({ "from/x": "two" })],
  },
  "a log that it appends to": { test: `fs.appendFileSync(here("log"), "x");`, steps: [skips({ log: "" })] },
  "the folder that it writes into": {
    files: { "out/keep": "" },
    test: `fs.writeFileSync(here("out/x"), "");`,
    steps: [fails({ out: null })],
  },
  "a write that fails owns nothing": {
    files: { x: "one" },
    test: `assert.throws(() => fs.writeFileSync(here("x"), "", { flag: "wx" }));\nassert.equal(fs.readFileSync(here("x"), "utf8"), "one");`,
    steps: [fails({ x: "two" })],
  },
  "a module that it writes, which imports one of the project": {
    files: { "m.mjs": "export default 1;" },
    test: `${scratch}fs.writeFileSync(tmp + "/made.mjs", "export { default } from " + JSON.stringify(here("m.mjs")));
assert.equal((await import(tmp + "/made.mjs")).default, 1);`,
    steps: [fails({ "m.mjs": ["1", "2"] })],
  },
  "a child reads what its parent wrote": {
    test: `${scratch}fs.writeFileSync(tmp + "/x", String(Math.random()));
require("node:child_process").execFileSync(process.execPath, ["-e", "fs.readFileSync(process.argv[1])", tmp + "/x"]);`,
  },
});
