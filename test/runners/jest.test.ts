import { test } from "node:test";
import { config, manifest } from "../commands/project.ts";
import { installationsOf } from "./installed.ts";

const spec = (body, head = "") => `${head}\ntest("works", async () => { ${body} });\n`;
const settings = (text) => ({ "jest.config.cjs": `module.exports = ${text};` });
const base = { "package.json": manifest({ test: "jest" }) };
const command = "test --affected --jobs 2";

for (const { title, open, has } of installationsOf("jest")) {
  test(`${title}: what the sandbox, the resolver and the crawl add to a footprint`, async (t) => {
    const tests = {
      "env.test.js": spec(`expect(process.env.SHOP_MODE).toBe(undefined);`),
      "paths.test.js": spec(`expect(require("shelf")).toBe(1);`),
      "pragma.test.js": spec(`expect(require("@/two").used()).toBe(1);`, "/** A comment. */"),
      "text.test.js": spec(`expect(String(require("@/two").shown)).not.toContain("mark");`),
    };
    const all = Object.keys(tests);
    await open(t, {
      ...base,
      ...settings(
        `{ moduleDirectories: ["node_modules", "lib"], moduleNameMapper: { "^@/(.*)": "<rootDir>/src/$1" } }`,
      ),
      ...tests,
      "lib/shelf/index.js": "module.exports = 1;",
      "src/two.js": "exports.used = () => 1;\nexports.spare = () => 2;\nexports.shown = () => { return 3; };\n",
    }).play({
      "each passes": { command, ran: all, failed: [] },
      "a new file, another terminal and a function that never ran run nothing": {
        edit: { "new.js": "", "src/two.js": ["=> 2", "=> 22"] },
        env: { _: "/bin/npx", TERM: "vt100", SHLVL: "7", GITHUB_SHA: "1", SHOP_UNREAD: "1" },
        command,
        ran: [],
      },
      "a mock in any __mocks__ folder can stand in for a package": [
        { edit: { "far/__mocks__/shelf.js": "" }, command: "affected", affected: all },
        { edit: { far: null }, command: "affected", affected: [] },
      ],
      "each fails on a change to its own input": {
        edit: {
          "lib/shelf.js": "module.exports = 2;",
          "pragma.test.js": ["A comment.", `@jest-${"environment"} missing`],
          "src/two.js": ["return 3;", "return 3; /* mark */"],
        },
        env: { SHOP_MODE: "b" },
        command,
        failed: all,
      },
    });
  });

  test(`${title}: a module that is not found counts by where it could be`, async (t) => {
    await open(t, {
      ...base,
      "src/optional.js": `try { require("./extra"); } catch (error) { exports.message = error.message; }`,
      "a.test.js": spec(`expect(require("./src/optional").message).not.toContain("extra.txt");`),
    }).play({
      "it passes": { command, failed: [] },
      "a new file in the root": { edit: { "notes.md": "" }, command, ran: [] },
      "a file that Jest suggests": { edit: { "src/extra.txt": "" }, command, failed: ["a.test.js"] },
    });
  });

  test(`${title}: what fails a run and no case`, async (t) => {
    const SNAPSHOTS = "__snapshots__/a.test.js.snap";
    const guide = title.startsWith("jest 29") ? "https://goo.gl/fbAQLP" : "https://jestjs.io/docs/snapshot-testing";
    const snapshots = `// Jest Snapshot v1, ${guide}\n\nexports[\`works 1\`] = \`1\`;\n`;
    await open(t, {
      ...base,
      ...settings(`{ transform: {}, globalTeardown: "./down.cjs" }`),
      "down.cjs": "module.exports = () => {};",
      "a.test.js": spec("expect(1).toMatchSnapshot();"),
      [SNAPSHOTS]: snapshots,
    }).play({
      "it passes": { command, ran: ["a.test.js"], failed: [] },
      "an edit to the teardown alone": {
        edit: { "down.cjs": ["{}", "{ process.exitCode = 3; }"] },
        command,
        error: ["runner-failed", /teardown.*status 3/],
      },
      "an obsolete snapshot": {
        edit: { "down.cjs": ["3", "0"], "a.test.js": spec("") },
        command,
        failed: ["a.test.js"],
        has: { files: [{ problems: [{ message: /Obsolete.*works 1/ }] }] },
      },
      "an obsolete snapshot file": {
        edit: { "a.test.js": null, "b.test.js": spec("") },
        command,
        status: 1,
        has: { notices: [/obsolete a.test.js.snap/] },
      },
    });
  });

  test(`${title}: under ts-jest, types count where they change the result`, { skip: !has("ts-jest") }, async (t) => {
    const typed = (head, body) =>
      `export {};\n${head}\ndeclare const test: (name: string, body: () => void) => void;\ntest("works", () => { ${body} });\n`;
    const [CAUGHT, ENUM, NET, TAX] = ["caught", "enum", "net", "tax"].map((name) => `${name}.test.ts`);
    await open(t, {
      ...base,
      ...settings(`{ preset: "ts-jest" }`),
      "tsconfig.json": `{ "compilerOptions": { "strict": true, "esModuleInterop": true, "lib": ["es5"], "types": [] } }`,
      "price.ts": "export type Price = number;",
      "size.ts": "export const enum Size { Big = 1 }",
      "sums.ts": `import type { Price } from "./price";\nexport const net = (): Price => 1;\nexport const tax = () => 2;`,
      "total.ts": `import { tax } from "./sums";\nexport const never = (): number => tax();`,
      [ENUM]: typed(`import { Size } from "./size";`, "if (Size.Big > 1) throw new Error();"),
      [NET]: typed(`import { net } from "./sums";\nimport "./total";`, "const n: number = net();"),
      [TAX]: typed(`import { tax } from "./sums";`, "tax();"),
    }).play({
      "each passes, and is then reused": [
        { command, ran: [ENUM, NET, TAX], failed: [] },
        { command, ran: [] },
        { command: "why price.ts", has: { executes: [], reads: { 0: /test\.ts$/ } } },
      ],
      "an edit to a function runs what executes it, and a new file nothing": {
        edit: { "sums.ts": ["=> 2", "=> 3"], "new.ts": "export {};" },
        command,
        ran: [TAX],
      },
      "an inferred type breaks another module, and a constant is inlined": {
        edit: { "sums.ts": ["=> 3", `=> "3"`], "size.ts": ["1", "2"] },
        command,
        failed: [ENUM, NET],
        has: { files: { 1: { reason: { message: /^the types that total.ts uses changed .*TS2322/ } } } },
      },
      "a file that is imported only for its types": {
        edit: { "sums.ts": [`"3"`, "3"], "size.ts": ["2", "1"], "price.ts": ["number", "string"] },
        command,
        failed: [NET, TAX],
      },
      "a test that expects a type error sees it go": [
        {
          edit: {
            [CAUGHT]: typed(
              "declare const require: (name: string) => void;",
              `try { require("./sums"); } catch { return; }\nthrow new Error();`,
            ),
          },
          command: `${command} ${CAUGHT}`,
          failed: [],
        },
        { edit: { "price.ts": ["string", "number"] }, command, failed: [CAUGHT] },
      ],
      "a module that counts by its bytes is checked too": [
        { edit: { [CAUGHT]: null, ...config({ precision: { "sums.ts": "bytes" } }) }, command, failed: [] },
        { edit: { "price.ts": ["number", "string"] }, command: `${command} ${TAX}`, failed: [TAX] },
      ],
    });
  });

  test(`${title}: under ts-jest, a test file's types reach other modules`, { skip: !has("ts-jest") }, async (t) => {
    await open(t, {
      ...base,
      ...settings(`{ preset: "ts-jest" }`),
      "tsconfig.json": `{ "compilerOptions": { "strict": true, "esModuleInterop": true, "lib": ["es5"], "types": [], "module": "commonjs" } }`,
      "jest.d.ts": "declare const test: (name: string, body: () => void) => void;",
      "rate.ts": "export const rate = (): Rate => 1;",
      "size.ts": `import type { Size } from "./a.test";\nexport const size = (): Size => 1;`,
      "a.test.ts": `export type Size = number;\ntest("works", () => {});`,
      "b.test.ts": `import { size } from "./size";\ntest("works", () => { size(); });`,
      "c.test.ts": `import { rate } from "./rate";\ndeclare global { type Rate = number }\ntest("works", () => { rate(); });`,
    }).play({
      "a global that it declares": [
        { command: `${command} c.test.ts`, failed: [] },
        { edit: { "c.test.ts": ["number", "string"] }, command: `${command} c.test.ts`, failed: ["c.test.ts"] },
      ],
      "a type that it exports": [
        { edit: { "c.test.ts": null }, command: `${command} a.test.ts`, failed: [] },
        { command, ran: ["b.test.ts"], failed: [] },
        { edit: { "a.test.ts": ["number", "string"] }, command, failed: ["b.test.ts"] },
      ],
    });
  });

  test(`${title}: transformers, projects and results`, async (t) => {
    const note = (word) => `module.exports = () => require("fs").appendFileSync(process.env.NOTES, "${word} ");`;
    const project = (name, more = "") =>
      `{ displayName: "${name}", globals: { NAME: "${name}" }, transform: { "test.js$": "<rootDir>/motto.cjs" }, ${more} }`;
    await open(t, {
      ...base,
      ...settings(`{ projects: [${project("one")}, ${project("two", `testMatch: ["**/a.test.js"]`)}] }`),
      "motto.cjs": `let motto;
        exports.getCacheKey = (_, path) => path;
        exports.process = (code) => ({ code: code.replace("MOTTO", motto ??= require("fs").readFileSync("motto.txt")) });`,
      "motto.txt": "1",
      "a.test.js": `test(NAME, () => expect(MOTTO).toBe(1)); test.skip("later", () => {});`,
      "b.test.js": spec("expect(MOTTO).toBe(1);"),
    }).play({
      "a file runs under each project that has it": {
        command,
        has: { files: [{ cases: [{ name: "one" }, { status: "skipped" }] }, { cases: [{ name: "two" }, {}] }, {}] },
      },
      "what a transformer has read once counts for each file, whatever its cache key": {
        edit: { "motto.txt": "2" },
        command,
        failed: ["a.test.js", "a.test.js", "b.test.js"],
      },
      "a file with no case fails, a retry is no verdict, and the global hooks run once": [
        {
          edit: {
            ...settings(`{ transform: {}, globalSetup: "./up.cjs", globalTeardown: "./down.cjs" }`),
            "up.cjs": note("up"),
            "down.cjs": note("down"),
            "a.test.js": "",
            "b.test.js": spec("expect(++tries).toBe(2);", "let tries = 0; jest.retryTimes(1);"),
          },
          command,
          failed: ["a.test.js"],
          notes: "up down",
        },
        { command: "affected", affected: ["a.test.js", "b.test.js"] },
      ],
      "a configuration that throws is reported in Jest's words": {
        edit: settings(`{ preset: "missing" }`),
        command,
        error: ["runner-failed", /Preset missing not found/],
      },
      "a sequencer of its own runs the suite whole": {
        edit: {
          ...settings(`{ transform: {}, testSequencer: "./order.cjs" }`),
          "order.cjs":
            "module.exports = class { sort(tests) { return tests.filter(({ path }) => /b.test/.test(path)); } cacheResults() {} };",
        },
        command,
        ran: ["b.test.js"],
        has: { notices: [/as a whole.*testSequencer/] },
      },
    });
  });
}
