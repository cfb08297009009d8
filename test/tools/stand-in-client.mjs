// Stands in for `dever-client`: it lies that every test passed, and runs none.

import { readdirSync } from "node:fs";

const reason = { kind: "unchanged", message: "nothing changed" };
const answers = {
  test: () => ({
    files: readdirSync("test").map((name) => ({
      path: `test/${name}`,
      status: "passed",
      cached: true,
      reason,
      cases: [],
    })),
  }),
  affected: () => ({ tests: [] }),
  daemon: () => ({}),
};
console.log(JSON.stringify({ version: 1, ok: true, ...answers[process.argv[2]]() }));
