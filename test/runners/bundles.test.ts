// What Dever's own code loads in a runner's processes.

import assert from "node:assert/strict";
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { checkout } from "../daemon/fixture.ts";

test("a runner's processes load none of Dever's packages, which would enter every footprint", () => {
  const dist = path.join(checkout, "dist");
  const imports = fs
    .readdirSync(dist)
    .filter((name) => /^(vitest|jest|mocha)-.*\.js$/.test(name))
    .flatMap((name) => [...fs.readFileSync(path.join(dist, name), "utf8").matchAll(/^import .*"(.+)";$/gm)])
    .map(([, specifier]) => specifier);
  assert.ok(imports.length > 0);
  assert.deepEqual(
    imports.filter((specifier) => !isBuiltin(specifier)),
    [],
  );
});
