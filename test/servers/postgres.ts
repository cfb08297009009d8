// Starts a PostgreSQL of the test's own, on a free loopback port.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { temporaryFolder } from "../daemon/fixture.ts";

/** Debian keeps the server's programs off the search path. */
const DEBIAN = "/usr/lib/postgresql";
const folders = [
  ...(process.env.PATH ?? "").split(path.delimiter),
  ...(fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => path.join(DEBIAN, version, "bin")) : []),
];
const programs = folders.find((at) => ["initdb", "postgres"].every((name) => fs.existsSync(path.join(at, name))));

export const whyNoPostgres = programs ? false : "PostgreSQL is not installed: initdb and postgres are not on PATH";

export async function startPostgres(t): Promise<number> {
  const data = temporaryFolder();
  // PostgreSQL refuses to run as root.
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) fs.chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: { LC_ALL: "C" }, stdio: "pipe" };
  execFileSync(path.join(programs, "initdb"), ["-D", data, "-U", "shop", "-A", "trust", "--no-sync"], options);

  const port = await freePort();
  const flags = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const server = spawn(path.join(programs, "postgres"), flags, options);
  const ended = once(server, "close");
  t.after(async () => {
    server.kill("SIGINT");
    await ended;
    fs.rmSync(data, { recursive: true });
  });
  let log = "";
  await new Promise((resolve, reject) => {
    server.stderr.on("data", (text) => (log += text).includes("ready to accept connections") && resolve(undefined));
    server.on("close", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
  });
  return port;
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
