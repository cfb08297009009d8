// Runs test files against the runners' major versions that are not among the dev dependencies.

import { $, fs, os, path } from "zx";

/** Each set gets a folder, since two majors of one runner cannot share `node_modules`. */
const sets: readonly { readonly leastNode: number; readonly packages: readonly string[] }[] = [
  {
    leastNode: 20,
    packages: [
      "vitest@3",
      "@vitest/coverage-v8@3",
      "jest@29",
      "ts-jest@29",
      "typescript@5",
      "mocha@10",
      "vue@3",
      "@vitejs/plugin-vue@6",
      "unplugin-vue@7",
    ],
  },
  { leastNode: 22, packages: ["vitest@5", "vite", "@vitest/coverage-v8@5", "vue@3", "@vitejs/plugin-vue@6"] },
];

const given: readonly string[] = process.argv.slice(2);
const files: readonly string[] = given.length > 0 ? given : ["test/runners/contract.test.ts"];
const folders: string[] = [];
for (const { leastNode, packages } of sets) {
  if (Number.parseInt(process.versions.node, 10) < leastNode) {
    console.log(`Left out, since they need Node ${leastNode}: ${packages.join(", ")}`);
    continue;
  }
  const folder = path.join(os.tmpdir(), `dever-runners-${os.userInfo().uid}`, packages[0] ?? "");
  await fs.outputJson(path.join(folder, "package.json"), { private: true });
  await $({ cwd: folder })`npm install --no-audit --no-fund --ignore-scripts --legacy-peer-deps ${packages}`;
  folders.push(folder);
}
const env = { ...process.env, DEVER_TEST_RUNNERS: folders.join(path.delimiter) };
const run = $({ env, stdio: "inherit", nothrow: true });
const { ok } = await run`${process.execPath} --import tsx --test --test-concurrency=2 --test-reporter=spec ${files}`;
process.exitCode = ok ? 0 : 1;
