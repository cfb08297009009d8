// A real database that a global set-up resets from migrations.

import { test } from "node:test";
import { config, manifest } from "../commands/project.ts";
import { installationsOf } from "../runners/installed.ts";
import { startPostgres, whyNoPostgres } from "./postgres.ts";

const [PRICE, STOCK] = ["test/price.test.js", "test/stock.test.js"];
const command = "test --affected --jobs 2";

const files = {
  "db.cjs": `exports.query = async function query(text) {
  const client = new (require("pg").Client)(process.env.DATABASE_URL);
  await client.connect();
  return client.query(text).finally(() => client.end());
};`,
  // The server reads the migrations, so only the declaration can tell of them.
  "reset.cjs": `const fs = require("node:fs");
module.exports = async function reset() {
  fs.appendFileSync(process.env.NOTES, "reset ");
  await require("./db.cjs").query("drop schema public cascade; create schema public");
  const text = require("node:child_process").execSync("cat migrations/*.sql", { encoding: "utf8" });
  await require("./db.cjs").query(text);
};`,
  "migrations/1.sql": "create table item (price int, stock int); insert into item values (5, 2);",
};

const RUNNERS = {
  vitest: {
    script: "vitest run",
    head: `import db from "../db.cjs";`,
    "vitest.config.mjs": `export default { test: { globals: true, globalSetup: "./reset.cjs" } };`,
  },
  jest: {
    script: "jest",
    head: `const db = require("../db.cjs");`,
    "jest.config.js": `module.exports = { globalSetup: "./reset.cjs" };`,
  },
};

test("PostgreSQL", { skip: whyNoPostgres }, async (outer) => {
  const port = await startPostgres(outer);
  for (const [runner, { script, head, ...own }] of Object.entries(RUNNERS)) {
    const spec = (column, value) =>
      `${head}\nit("has", async () => { expect((await db.query("select ${column} from item")).rows).toEqual([{ ${column}: ${value} }]); });`;
    for (const { title, open } of installationsOf(runner)) {
      await outer.test(title, async (t) => {
        const project = open(t, {
          ...files,
          ...own,
          "package.json": manifest({ test: script }),
          [PRICE]: spec("price", 5),
          [STOCK]: spec("stock", 2),
        });
        project.install("pg");
        project.env.DATABASE_URL = `postgres://shop@localhost:${port}/postgres`;
        const declared = { tests: "test/**", servers: [`localhost:${port}`], programs: ["sh"], files: "migrations" };
        await project.play({
          "undeclared, its tests always run": [
            { command, ran: [PRICE, STOCK], notes: "reset" },
            { command: "affected", has: { tests: [{ reason: { kind: "untracked" } }, {}] } },
          ],
          "declared, they are reused and the set-up does not run": [
            { edit: config({ inputs: [declared] }), command, ran: [PRICE, STOCK] },
            { command, ran: [], notes: "" },
          ],
          "a new migration runs them again, after one reset": {
            edit: { "migrations/2.sql": "update item set price = 6;" },
            command,
            ran: [PRICE, STOCK],
            failed: [PRICE],
            notes: "reset",
          },
          "its removal runs nothing": { edit: { "migrations/2.sql": null }, command, ran: [] },
        });
      });
    }
  }
});
