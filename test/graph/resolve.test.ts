// Each sort of edit that can change a resolution does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { resolve } from "../../compiler-db/queries/resolve.ts";
import { type Files, openProject } from "./project.ts";

/** Each step edits, and gives the answer from `src`: the chosen file, then its alternatives. */
function check(title: string, request: string, ...steps: [edit: Files, answer: string][]) {
  test(title, async (context) => {
    const [mode, specifier] = request.split(" ") as ["import" | "require", string];
    const { database, edit } = openProject(context, { "src/main.ts": "" });
    for (const [changes, answer] of steps) {
      edit(changes);
      const found = await database.get(resolve, { from: "src", specifier, mode });
      const words = found.kind === "file" ? [found.path, ...found.alternatives] : Object.values(found);
      assert.equal(words.join(" "), answer, JSON.stringify(changes));
    }
  });
}

const options = (compilerOptions: object) => ({ compilerOptions });

check(
  "a file appears, is displaced and goes",
  "require ./a",
  [{}, "missing"],
  [{ "src/a/index.js": "" }, "src/a/index.js"],
  [{ "src/a/package.json": { main: "lib" }, "src/a/lib.js": "" }, "src/a/lib.js"],
  [{ "src/a.js": "" }, "src/a.js"],
  [{ "src/a.ts": "" }, "src/a.ts src/a.js"],
  [{ "src/a.ts": null, "src/a.js": null, "src/a": null }, "missing"],
);

check(
  "an import without an extension",
  "import ./a",
  [{ "src/a/index.tsx": "" }, "src/a/index.tsx"],
  [{ "src/a.ts": "" }, "src/a.ts"],
);

check(
  ".js stands for .ts",
  "import ./a.js",
  [{ "src/a.d.ts": "" }, "src/a.d.ts"],
  [{ "src/a.d.ts": null, "src/a.js": "" }, "src/a.js"],
  [{ "src/a.ts": "" }, "src/a.ts src/a.js"],
);

check(".mjs stands for .mts", "import ../a.mjs", [{ "a.ts": "" }, "missing"], [{ "a.mts": "" }, "a.mts"]);
check("a query is not part of the name", "import ./a.svg?raw", [{ "src/a.svg": "" }, "src/a.svg"]);
check("an import is a URL", "import ./a%20b.js", [{ "src/a b.js": "" }, "src/a b.js"]);
check("a prefixed built-in", "import node:test", [{}, "builtin node:test"]);

check(
  "a built-in beats a package, but not an alias",
  "require util",
  [{ "node_modules/util/index.js": "" }, "builtin node:util"],
  [{ "tsconfig.json": options({ baseUrl: "src" }), "src/util.ts": "" }, "src/util.ts"],
);

check(
  "a nearer package",
  "require p",
  [{ "node_modules/p/index.js": "" }, "node_modules/p/index.js"],
  [{ "src/node_modules/p/index.js": "" }, "src/node_modules/p/index.js"],
);

const dual = {
  "p/package.json": { name: "p", exports: { require: "./r.cjs", import: "./i.mjs" } },
  "p/r.cjs": "",
  "p/i.mjs": "",
};
check("exports, to require", "require p", [{ ...dual, "node_modules/p": "-> ../p" }, "p/r.cjs p/i.mjs"]);
check(
  "exports of a workspace, to import",
  "import p",
  [dual, "missing"],
  [{ "node_modules/p": "-> ../p" }, "p/i.mjs p/r.cjs"],
  [{ "p/package.json": { name: "p", exports: { default: "./r.cjs", import: "./i.mjs" } } }, "p/r.cjs p/i.mjs"],
  [{ "p/package.json": { name: "p", exports: { "./other": "./i.mjs" } } }, "missing"],
  [{ "q/index.js": "", "node_modules/p": "-> ../q" }, "q/index.js"],
);

check(
  "a package's own name",
  "import own/a",
  [{ "package.json": { name: "own", exports: { "./*": "./src/*.js" } }, "src/a.ts": "" }, "src/a.ts"],
  [{ "package.json": { name: "other", exports: { "./*": "./src/*.js" } } }, "missing"],
);

check(
  "imports",
  "import #a",
  [{ "package.json": { imports: { "#a": "./a.js" } } }, "missing"],
  [{ "a.ts": "" }, "a.ts"],
  [{ "package.json": { imports: { "#a": "p" } }, "node_modules/p/index.js": "" }, "node_modules/p/index.js"],
  [{ "src/package.json": {} }, "missing"],
);

check(
  "a link to a file",
  "import ./a.js",
  [{ "src/a.js": "-> ../b.js", "b.js": "", "c.js": "" }, "b.js"],
  [{ "src/a.js": "-> ../c.js" }, "c.js"],
  [{ "src/a.js": "-> a.js" }, "missing"],
);

check(
  "paths",
  "import @/x/a.js",
  [{ "two/x/a.ts": "", "three/a.ts": "" }, "missing"],
  [
    { "tsconfig.json": '\uFEFF{ // aliases\n"compilerOptions": { "paths": { "@/*": ["./one/*", "./two/*"], }, }, }' },
    "two/x/a.ts",
  ],
  [{ "one/x/a.ts": "" }, "one/x/a.ts two/x/a.ts"],
  [{ "tsconfig.json": options({ paths: { "@/*": ["one/*"], "@/x/*": ["three/*"] } }) }, "three/a.ts"],
  [{ "src/jsconfig.json": options({ paths: { "@/x/a.js": ["main.ts"] } }) }, "src/main.ts"],
  [{ "src/tsconfig.json": "not JSON" }, "missing"],
);

check(
  "baseUrl",
  "import a",
  [{ "tsconfig.json": options({ baseUrl: "lib" }), "node_modules/a/index.js": "" }, "node_modules/a/index.js"],
  [{ "lib/a.ts": "" }, "lib/a.ts node_modules/a/index.js"],
  [
    {
      "tsconfig.json": options({ baseUrl: "lib", paths: { a: ["b"] } }),
      "lib/b.ts": "",
      "lib/a.ts": null,
      node_modules: null,
    },
    "lib/b.ts",
  ],
);

check(
  "extends",
  "import a",
  [{ "tsconfig.json": { extends: "./c/base" }, "c/one.ts": "", "c/two.ts": "", "own.ts": "" }, "missing"],
  [{ "c/base.json": options({ paths: { a: ["./one"] } }) }, "c/one.ts"],
  [
    { "c/base.json": { extends: ["./x.json", "./y.json"] }, "c/x.json": options({ paths: { a: ["./one"] } }) },
    "c/one.ts",
  ],
  [{ "c/y.json": options({ paths: { a: ["./two"] } }) }, "c/two.ts"],
  [{ "c/y.json": { extends: "../tsconfig.json" } }, "c/one.ts"],
  [{ "c/y.json": options({ paths: null }) }, "missing"],
  [
    {
      "c/y.json": { extends: "shared" },
      "node_modules/shared/tsconfig.json": options({ paths: { a: ["${configDir}/own"] } }),
    },
    "own.ts",
  ],
);

check(
  "project references",
  "import a",
  [{ "tsconfig.json": { references: [{ path: "./tsconfig.app.json" }] } }, "missing"],
  [{ "tsconfig.app.json": options({ paths: { a: ["./src/main.ts"] } }) }, "src/main.ts"],
);

check("a broken package.json", "require ./a", [
  { "package.json": "{", "src/a.js": "", "src/a.ts": "" },
  "src/a.ts src/a.js",
]);
check("a specifier that no disk can hold", `require ./\0${"a".repeat(5000)}`, [{}, "missing"]);
check("an empty specifier", "import ", [{}, "missing"]);
