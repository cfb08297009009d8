// A child process for the self-tests with one faulty query, which the variable PLANT names.

import { readFileSync } from "node:fs";
import { defineQuery } from "../../compiler-db/engine/index.ts";
import { content, root } from "../../compiler-db/queries/disk.ts";
import { performJob } from "../../daemon/selftest/child.ts";

const faults = {
  async "hidden-read"(context, path) {
    try {
      return readFileSync(`${await context.get(root, null)}/${path}`, "utf8");
    } catch {
      return null;
    }
  },
  "leaked-path": async (context, path) => `${await context.get(root, null)}/${path}`,
  "leaked-locale": () => (1234.5).toLocaleString(),
  "leaked-zone": () => new Date(0).getHours(),
};

const name = process.env.PLANT;
const planted = defineQuery({ name, compute: faults[name] });
// It differs whenever the planted query does, and must not be the one that is named.
const dependent = defineQuery({
  name: "dependent",
  compute: async (context, path) => [await context.get(content, path), await context.get(planted, path)],
});

await performJob({ definitions: [dependent, planted], ask: (context, path) => context.get(dependent, path) });
