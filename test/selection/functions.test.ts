import { type Case, fails, play, runs, skips } from "./play.ts";

/** The test evaluates `call` to 1. `USED` marks the 1 that it needs, and `SPARE` one in a function that it never calls. */
const apart = (source: string, call: string, name?: RegExp): Case => ({
  files: { "m.mjs": source.replace("USED", "1 /* used */").replace("SPARE", "1 /* spare */") },
  test: `import * as m from "./m.mjs";\nassert.equal(${call}, 1);`,
  steps: [skips({ "m.mjs": ["1 /* spare", "2 /* spare"] }), fails({ "m.mjs": ["1 /* used", "2 /* used"] }, name)],
});
const PAIR = "export function a() { return 1; }\nexport function b() { return 1; }\n";
const callsA = `import { a } from "./m.mjs";\nassert.equal(a(), 1);\n`;
const editB = { "m.mjs": ["b() { return 1", "b() { return 2"] } as const;
const editA = { "m.mjs": ["a() { return 1", "a() { return 2"] } as const;
const whole = (before: string, fallback: RegExp): Case => ({
  files: { "m.mjs": PAIR },
  test: callsA + before,
  fallback,
  steps: [skips({ "m.mjs": ["\n", " // A comment.\n"] }), runs(editB), fails(editA)],
});
const inChild = (script: string, start: string): Pick<Case, "files" | "test"> => ({
  files: { "m.mjs": PAIR, "child.mjs": `import { a } from "./m.mjs";\n${script}` },
  test: `import { once } from "node:events";\nimport * as cp from "node:child_process";\nimport { Worker } from "node:worker_threads";\nconst child = here("child.mjs");\n${start}`,
});
const printed = `assert.equal(String(cp.spawnSync(process.execPath, [child]).stdout), "1\\n");`;

play("functions", {
  methods: apart("export class C { a() { return USED; } b() { return SPARE; } }", "new m.C().a()", /C\.a in/),
  accessors: apart("export const o = { get x() { return USED; }, set x(_) { return SPARE; } };", "m.o.x"),
  "a constructor": apart(
    "export class C { constructor() { this.n = USED; } static b() { return SPARE; } }",
    "new m.C().n",
  ),
  "a field": apart("export class C { n = USED; b = () => SPARE; }", "new m.C().n"),
  "a static block": apart("export class C { static { C.n = USED; } #b() { return SPARE; } }", "m.C.n"),
  "a default argument": apart("export const a = (n = USED, b = () => SPARE) => n;", "m.a()"),
  closures: apart("export const make = () => [() => USED, () => SPARE];", "m.make()[0]()"),
  generators: apart(
    "export async function* a() { yield USED; }\nexport function* b() { yield SPARE; }",
    "(await m.a().next()).value",
  ),
  "a move and a new private function": {
    files: { "m.mjs": PAIR },
    test: callsA,
    steps: [
      skips({ "m.mjs": `function c() {}\n${PAIR.split("\n").toReversed().join("\n")}` }),
      runs({ "m.mjs": ["function c", "export function c"] }),
    ],
  },
  "a new function that hides a global": {
    files: { "m.mjs": `export const a = () => Number("1");` },
    test: callsA,
    steps: [fails({ "m.mjs": [";", ";\nfunction Number() {}"] })],
  },
  "a new function that eval can reach": {
    files: { "m.mjs": `export const a = () => eval("typeof c === 'undefined' ? 1 : 2");` },
    test: callsA,
    fallback: /eval/,
    steps: [fails({ "m.mjs": [`");`, `");\nfunction c() {}`] })],
  },
  "a function's text": {
    files: { "m.mjs": PAIR },
    test: `import { b } from "./m.mjs";\nassert.doesNotMatch(String(b), /TODO/);`,
    steps: [skips(editA), fails({ "m.mjs": ["b() {", "b() { /* TODO */"] }, /text of b/)],
  },
  "a byte order mark in CommonJS": {
    files: { "m.cjs": "\uFEFF// 😀\r\nexports.a = () => 1;\r\nexports.b = () => 1;\r\n" },
    test: `assert.equal(require("./m.cjs").a(), 1);`,
    steps: [skips({ "m.cjs": ["b = () => 1", "b = () => 2"] }), fails({ "m.cjs": ["a = () => 1", "a = () => 2"] })],
  },
  "a module that is loaded twice": {
    files: { "m.mjs": PAIR },
    test: `${callsA}assert.equal((await import("./m.mjs?again")).b(), 1);`,
    steps: [fails(editB)],
  },
  "a call from the last exit listener": {
    files: { "m.mjs": PAIR },
    test: `import { a } from "./m.mjs";\nprocess.removeAllListeners("exit");\nprocess.on("exit", () => { process.exitCode = a() - 1; });`,
    steps: [skips(editB), fails(editA)],
  },
  "a call from a library that wraps process.emit": {
    files: { "m.mjs": PAIR },
    test: `import { a } from "./m.mjs";
const emit = process.emit;
process.emit = function (event, ...rest) {
  const result = emit.call(this, event, ...rest);
  if (event === "exit") process.exitCode = a() - 1;
  return result;
};`,
    steps: [skips(editB), fails(editA)],
  },
  "a call from a promise that an exit listener made": {
    files: { "m.mjs": PAIR },
    test: `import { a } from "./m.mjs";\nprocess.on("exit", async () => { await null; await null; if (a() !== 1) process.reallyExit(1); });`,
    steps: [skips(editB), fails(editA)],
  },
  "a test that takes coverage itself": whole(
    `const session = new (require("node:inspector").Session)();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: true });
session.post("Profiler.takePreciseCoverage");`,
    /another tool took coverage/,
  ),
  "a file too large to parse": {
    files: { "m.mjs": `${PAIR}// ${"x".repeat(5.1 * 2 ** 20)}` },
    test: callsA,
    fallback: /larger than 5 MB/,
    steps: [runs(editB), fails(editA)],
  },
  "a file nested too deep": {
    files: { "m.mjs": `${PAIR}export const c = ${"[".repeat(1100)}${"]".repeat(1100)};` },
    test: callsA,
    fallback: /bytes/,
    steps: [runs(editB), fails(editA)],
  },
  "a child that exits": {
    ...inChild("console.log(a());\nprocess.exit(0);", printed),
    steps: [skips(editB), fails(editA)],
  },
  "a child that throws": {
    ...inChild(`console.log(a());\nthrow new Error("end");`, printed),
    steps: [skips(editB), fails(editA)],
  },
  "a child that is killed": {
    ...inChild(`console.log(a());\nprocess.kill(process.pid, "SIGKILL");`, printed),
    fallback: /ended from outside/,
    steps: [skips({ "m.mjs": ["\n", " // A comment.\n"] }), runs(editB), fails(editA)],
  },
  "a child that writes coverage": {
    ...inChild(
      "console.log(a());",
      printed.replace("[child]", `[child], { env: { NODE_V8_COVERAGE: here("coverage") } }`),
    ),
    fallback: /another tool/,
    steps: [runs(editB), fails(editA)],
  },
  "a worker that ends by itself": {
    ...inChild("process.exitCode = a();", `assert.deepEqual(await once(new Worker(child), "exit"), [1]);`),
    steps: [skips(editB), fails(editA)],
  },
  "a worker that is terminated": {
    ...inChild(
      `(await import("node:worker_threads")).parentPort.postMessage(a());\nsetInterval(() => {}, 1000);`,
      `const worker = new Worker(child);\nconst [n] = await once(worker, "message");\nawait worker.terminate();\nassert.equal(n, 1);`,
    ),
    fallback: /ended from outside/,
    steps: [runs(editB), fails(editA)],
  },
});

const comment = { "m.mjs": ["\n", " // A comment.\n"] } as const;
const pair = { files: { "m.mjs": PAIR }, test: callsA };

play(
  "precision for chosen globs",
  {
    function: { ...pair, steps: [skips(comment), skips(editB)] },
    module: { ...pair, fallback: /precision is set to module/, steps: [skips(comment), runs(editB)] },
    bytes: { ...pair, fallback: /precision is set to bytes/, steps: [runs(comment)] },
  },
  { config: { precision: { "case1/**": "module", "case2/**": "bytes" } } },
);

play(
  "precision for the project",
  {
    "a verdict made under another precision is not reused": {
      ...pair,
      steps: [runs(editB), runs({ "../dever.config.json": "{}" }, /configuration/)],
    },
  },
  { config: { precision: "module" } },
);
