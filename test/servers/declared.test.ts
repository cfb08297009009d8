// What `inputs` vouches for, with a small server that stands in for a database.

import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { config, openProject, testFile } from "../commands/project.ts";

const [PORT, SOCKET] = ["port.test.js", "socket.test.js"];
const command = "test --affected";
const asks = (address) =>
  testFile(
    `assert.equal(String((await require("node:events").once(require("node:net").connect(${address}), "data"))[0]), "one");`,
  );

test("a declared server", async (t) => {
  const project = openProject(t, { "db/seed/rows.txt": "one", "db/notes.md": "" });
  const serve = async (...address) => {
    const rows = path.join(project.root, "db/seed/rows.txt");
    const server = net.createServer((socket) => socket.end(fs.readFileSync(rows))).listen(...address);
    t.after(() => server.close());
    await once(server, "listening");
    return server.address();
  };
  const { port } = await serve(0, "127.0.0.1");
  await serve(path.join(project.root, "db.sock"));
  project.edit({ [PORT]: asks(`${port}, "localhost"`), [SOCKET]: asks(`"db.sock"`) });
  const declare = (servers, ...lists) => config({ inputs: lists.map((files) => ({ tests: "*.js", servers, files })) });
  const both = ["127.0.0.1:*", "./db.sock"];

  await project.play({
    "why gives the line for each, once": [
      { command, ran: [PORT, SOCKET] },
      { command: `why ${PORT}`, has: { reasons: [{ message: new RegExp(`"servers": \\["localhost:${port}"\\]`) }] } },
      { command: `why ${SOCKET}`, has: { reasons: [{ message: /"servers": \["\.\/db\.sock"\]/ }] } },
    ],
    "another port or socket vouches for nothing": [
      { edit: declare(["localhost:1", "./other/db.sock"], "db/**"), command },
      { command: "affected", affected: [PORT, SOCKET] },
    ],
    "nor does an entry whose files are misspelt": [
      { edit: declare(both, "bd/**"), command },
      { command: "affected", has: { tests: [{ reason: { message: /"files" \(bd\/\*\*\) match nothing/ } }, {}] } },
    ],
    "with the right entries the tests are reused": [
      { edit: declare(both, ["db/**", "!db/seed"], "db/seed/"), command },
      { command, ran: [] },
    ],
    "a file counts where one entry has it and another leaves it out": {
      edit: { "db/seed/rows.txt": "two" },
      command,
      failed: [PORT, SOCKET],
    },
  });
});
