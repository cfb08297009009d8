// Each generated test names its one case after the value that it computes, so a verdict shows all that a run did.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import fc from "fast-check";
import { createProject } from "../daemon/fixture.ts";
import { write } from "./play.ts";

const MODULES = 3;
const FUNCTIONS = 4;
const TESTS = 6;
const EDITS = 14;
const seeds = process.env.SEEDS?.split(",").map(Number) ?? [1, 2];

const FORMS = [
  (name, body) => `function ${name}(n) { return ${body}; }`,
  (name, body) => `const ${name} = (n) => ${body};`,
  (name, body) => `const ${name} = (n, value = ${body}) => value;`,
  (name, body) => `const { ${name} } = { ${name}(n) { return ${body}; }, other() { return 0; } };`,
  (name, body) => `const ${name} = (n) => new (class { get x() { return ${body}; } })().x;`,
  (name, body) => `const ${name} = (n) => (function* () { yield ${body}; })().next().value;`,
];

function createWorld(seed: number) {
  const numbers = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: 20_000 });
  const below = (bound: number): number => numbers.pop()! % bound;
  const pick = <T>(choices: T[]): T => choices[below(choices.length)];

  /** A function reaches only those before it, so every program ends. */
  function expression(module: number, index: number, depth = 2): string {
    const inner = () => expression(module, index, depth - 1);
    const leaves = [() => String(below(9)), () => "n", () => "top", () => `Number("${below(9)}")`];
    if (depth === 0) return pick(leaves)();
    return pick([
      ...leaves,
      () => `(${inner()} ${pick(["+", "-", "*"])} ${inner()})`,
      () => `(n % 2 ? ${inner()} : ${inner()})`,
      () => `[() => ${inner()}, () => ${inner()}][Math.abs(n) % 2]()`,
      () => `data(${below(2)})`,
      () => `(process.env.V${below(2)} ?? "").length`,
      ...(index > 0 ? [() => `f${below(index)}(${inner()})`, () => `String(f${below(index)}).length`] : []),
      ...(module > 0 ? [1, 2].map(() => () => `lower.f${below(FUNCTIONS)}(${inner()})`) : []),
      ...(module > 0 ? [() => `lower.f${below(FUNCTIONS)}.length`] : []),
    ])();
  }
  const declaration = (module, index) => pick(FORMS)(`f${index}`, expression(module, index));
  const range = (count: number) => Array.from({ length: count }, (_, index) => index);

  let state = {
    modules: range(MODULES).map((module) => ({
      top: 1,
      extra: "",
      functions: range(FUNCTIONS).map((index) => declaration(module, index)),
    })),
    data: { 0: "x", 1: null },
    env: { V0: "a" },
  };
  const history = [state];
  const commonJs = below(MODULES + 1);
  const file = (module: number) => `m${module}.${module < commonJs ? "cjs" : "mjs"}`;
  const calls = range(TESTS).map(() => [below(MODULES), below(FUNCTIONS), below(4)]);

  function render(module: number): string {
    const { top, extra, functions } = state.modules[module];
    const names = range(FUNCTIONS).map((index) => `f${index}`);
    const load = (name, from) =>
      module < commonJs ? `const ${name} = require("${from}");` : `import * as ${name} from "${from}";`;
    return [
      load("fs", "node:fs"),
      module > 0 ? load("lower", `./${file(module - 1)}`) : "",
      "const data = (n) => (fs.existsSync(`d${n}`) ? fs.readFileSync(`d${n}`).length : -1);",
      `const top = ${top};`,
      extra,
      ...functions,
      `${module < commonJs ? "module.exports =" : "export"} { ${names.join(", ")} };`,
    ].join("\n");
  }

  return {
    get env() {
      return state.env;
    },
    files: () => ({
      ...Object.fromEntries(range(MODULES).map((module) => [file(module), render(module)])),
      ...Object.fromEntries(Object.entries(state.data).map(([name, text]) => [`d${name}`, text])),
      ...Object.fromEntries(
        calls.map(([module, index, n], at) => [
          `t${at}.test.mjs`,
          `import { test } from "node:test";
const value = await import("./${file(module)}").then((m) => m.f${index}(${n})).catch((error) => error.name);
if (process.argv[2]) console.log(String(value));
else test(String(value), () => {});`,
        ]),
      ),
    }),
    edit(): void {
      state = structuredClone(state);
      const [at, index] = [below(MODULES), below(FUNCTIONS)];
      const module = state.modules[at];
      const rewrite = () => (module.functions[index] = declaration(at, index));
      pick<() => unknown>([
        rewrite,
        rewrite,
        rewrite,
        () => (module.functions[index] = module.functions[index].replace("(n", "(/* a number */ n")),
        () => (module.top += 1),
        () =>
          (module.extra = pick([
            "",
            "// A note.",
            "function spare() {}",
            "function Number() { return 7; }",
            "function broken() { let a, a; }",
          ])),
        () => (state.data[below(2)] = pick([null, "x", "xy"])),
        () => (state.env[`V${below(2)}`] = pick([undefined, "a", "ab"])),
        () => (state = pick(history)),
      ])();
      history.push(state);
    },
  };
}

for (const seed of seeds) {
  test(`a reused verdict equals a fresh run (SEEDS=${seed})`, async (t) => {
    const project = createProject(t);
    const world = createWorld(seed);
    const counts = { reused: 0, ran: 0 };
    for (let edit = 0; edit <= EDITS; edit++) {
      if (edit > 0) world.edit();
      write(project.root, world.files());
      const { env } = world;
      const { files } = (await project.run(["test", "--affected", "--json", "--jobs", "2"], { env })).report;
      const reused = files.filter(({ cached }) => cached);
      for (const { path, cases } of reused) {
        const fresh = await promisify(execFile)(process.execPath, [path, "print"], { cwd: project.root, env });
        assert.deepEqual(cases, [{ name: fresh.stdout.trim(), status: "passed" }], `${path} after edit ${edit}`);
      }
      counts.reused += reused.length;
      counts.ran += edit > 0 ? files.length - reused.length : 0;
    }
    assert.ok(counts.reused > 0 && counts.ran > 0, `the edits test nothing: ${JSON.stringify(counts)}`);
  });
}
