// Installs the package outside the checkout, from `npm pack` and from a git URL of HEAD, and uses it on the example.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { $, fs, os, path } from "zx";
import type { TestReport } from "../daemon/protocol/reports.ts";

const checkout: string = path.resolve(import.meta.dirname, "..");
const folder: string = await fs.mkdtemp(path.join(os.tmpdir(), "dever-package-"));

try {
  const packed = await $({ cwd: checkout, quiet: true })`npm pack --pack-destination ${folder}`;
  await check("tarball", path.join(folder, packed.lines().at(-1) ?? ""));
  await check("git", `git+${pathToFileURL(checkout).href}`);
} finally {
  await fs.remove(folder);
}

async function check(name: string, source: string): Promise<void> {
  const project = path.join(folder, name);
  await fs.copy(path.join(checkout, "examples/shop"), project);
  await fs.outputFile(path.join(project, "test/typed.test.ts"), "enum Level { Low }\nconst low: Level = Level.Low;\n");
  await fs.writeJson(path.join(project, "package.json"), { type: "module" });
  const run = $({ cwd: project, quiet: true, env: { ...process.env, DEVER_CACHE_DIR: path.join(folder, "cache") } });
  const ran = async (): Promise<number> => {
    const { files } = (await run`npx dever-client test --affected --json`).json<TestReport>();
    return files.filter(({ cached }) => !cached).length;
  };

  await run`npm install --save-dev --no-audit --no-fund ${source}`;
  try {
    const first = await ran();
    assert.ok(first > 1, `${name}: the first run ran ${first} files`);
    assert.equal(await ran(), 0, `${name}: the second run reuses every verdict`);
    await run`node --input-type=module -e ${'import { Database } from "dever-client/compiler-db";'}`;
    console.log(`${name}: ${first} files ran, then none`);
  } finally {
    await run`npx dever-client daemon stop`;
  }
}
