// Whom the page's server answers.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { WebSocket } from "ws";
import { openProject, testFile } from "../commands/project.ts";
import { startUi } from "./serving.ts";

test("the page's server", async (t) => {
  const project = openProject(t, { "a.test.js": testFile() });
  const ui = await startUi(t, project);
  const { port, origin, pathname: home } = ui.url;
  const guess = `/${"0".repeat(32)}/`;
  const get = async (path, headers = {}, method = "GET") => {
    const request = http.request({ host: "127.0.0.1", port, path, headers, method, agent: false }).end();
    const [response] = await once(request, "response");
    return response.resume();
  };
  const connect = (path, options) => new WebSocket(`ws://127.0.0.1:${port}${path}events`, options);
  await ui.until({ kind: "idle" });

  await t.test("has a token of 128 bits, which the log does not hold", async () => {
    assert.match(ui.url.href, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
    assert.ok(!(await project.run(["daemon", "log"])).stdout.includes(home.slice(1, -1)));
  });

  await t.test("listens on 127.0.0.1 alone", { skip: process.platform !== "linux" }, () => {
    const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
    const table = ["tcp", "tcp6"].map((name) => `/proc/net/${name}`).filter((file) => fs.existsSync(file));
    const rows = table.flatMap((file) => fs.readFileSync(file, "utf8").split("\n"));
    const listening = rows.flatMap((row) => new RegExp(`(\\w+):${hex} \\w+:0000 0A`).exec(row)?.[1] ?? []);
    assert.deepEqual(listening, ["0100007F"]);
  });

  for (const [name, [status, ...request]] of Object.entries({
    "the page": [200, home],
    "its script, as localhost": [200, `${home}page.js`, { host: `localhost:${port}` }],
    "no token": [403, "/"],
    "a script without the token": [403, "/page.js"],
    "a wrong token": [403, guess],
    "a part of the token": [403, `${home.slice(0, -2)}/`],
    "another host's name": [403, home, { host: `site.test:${port}` }],
    "another origin": [403, home, { origin: "http://site.test" }],
    "another port's origin": [403, home, { origin: "http://127.0.0.1:1" }],
    "a file beside the script": [404, `${home}daemon.js`],
    "a path out of the folder": [404, `${home}../package.json`],
    "a write": [405, home, {}, "POST"],
  })) {
    await t.test(`gives ${Number(status)} for ${name}`, async () =>
      assert.equal((await get(...request)).statusCode, status),
    );
  }

  await t.test("lets the page load nothing from elsewhere, and no site frame it", async () => {
    const { headers } = await get(home);
    assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    assert.equal(headers["referrer-policy"], "no-referrer");
  });

  for (const [name, request] of Object.entries({
    "a wrong token": [guess, { origin }],
    "no origin": [home, {}],
    "another origin": [home, { origin: "http://site.test" }],
    "another host's name": [home, { origin: `http://site.test:${port}`, headers: { host: `site.test:${port}` } }],
  })) {
    await t.test(`opens no socket for ${name}`, () => assert.rejects(once(connect(...request), "open"), /403/));
  }

  await t.test("closes a socket that sends anything but a wish, and serves the others", async () => {
    const [good, unknown, large] = [0, 1, 2].map(() => connect(home, { origin }));
    await Promise.all([good, unknown, large].map((socket) => once(socket, "open")));
    unknown.send("update");
    large.send("x".repeat(1000));
    await Promise.all([once(unknown, "close"), once(large, "close")]);
    await ui.check({ act: () => good.send("all"), ran: ["a.test.js"] });
    good.close();
  });

  await t.test("refuses a port that is taken", async () => {
    const { status, report } = await project.run(["ui", "--json", "--port", port]);
    assert.deepEqual([status, report.error.id], [2, "port"]);
  });

  await t.test("ends with its client", async () => {
    const socket = connect(home, { origin });
    await once(socket, "open");
    ui.child.kill("SIGKILL");
    assert.equal((await once(socket, "close"))[0], 4000);
    await assert.rejects(get(home), { code: "ECONNREFUSED" });
  });
});
