// Notices the ways to reach the world that pass beneath the patched functions.

import Module from "node:module";
import { observeRead, pathOf } from "./disk.ts";
import { isNew, recordOnce, untracked } from "./log.ts";
import { before, isObject } from "./patch.ts";

/** Node reads the files behind these flags natively. */
const FILE_FLAG =
  /^--(?:env-file(?:-if-exists)?|experimental-(?:config-file|policy)|openssl-config|snapshot-blob|localstorage-file)(?:=(.*))?$/s;

const PLAIN_BINDINGS = new Set(["constants", "natives", "util", "uv", "buffer", "http_parser", "config"]);

export function traceEscapes(): void {
  before(process, "dlopen", ([, file]) => {
    const path = pathOf(file);
    if (path === undefined) return;
    observeRead(path);
    recordOnce({ kind: "addon", path });
  });
  before(process, "binding", ([name]) => {
    if (!PLAIN_BINDINGS.has(String(name))) untracked(`calls process.binding("${String(name)}")`);
  });
  before(process, "execve", () => untracked("calls process.execve"));
  before(Module, "findPackageJSON", () =>
    untracked("calls module.findPackageJSON, which searches out of the tracer's sight"),
  );
  // Loading these costs time or prints a warning, so they are dealt with when the test asks for them.
  before(Module, "_load", ([name]) => noteBuiltin(name));
  before(process, "getBuiltinModule", ([name]) => noteBuiltin(name));

  for (const [index, flag] of process.execArgv.entries()) {
    const found = FILE_FLAG.exec(flag);
    const path = found ? pathOf(found[1] ?? process.execArgv[index + 1]) : undefined;
    if (path !== undefined) observeRead(path);
  }
}

export function noteBuiltin(specifier: unknown): void {
  if (typeof specifier !== "string" || !/^((node:)?(dgram|wasi)|node:sqlite)$/.test(specifier)) return;
  const name = specifier.replace("node:", "");
  if (!isNew(`builtin ${name}`)) return;
  if (name === "wasi") untracked("uses node:wasi");
  else if (name === "dgram") traceDatagrams();
  else traceSqlite();
}

function traceDatagrams(): void {
  const { prototype } = process.getBuiltinModule("node:dgram").Socket;
  before(prototype, "send", () => untracked("sends UDP datagrams"));
}

/** A database in memory reads nothing, unless another is attached to it. */
function traceSqlite(): void {
  const sqlite: unknown = process.getBuiltinModule("node:sqlite");
  const database = isObject(sqlite) ? sqlite.DatabaseSync : undefined;
  if (!isObject(sqlite) || typeof database !== "function") return;
  const onDisk = (): void => untracked("opens a database file with node:sqlite");
  sqlite.DatabaseSync = new Proxy(database, {
    construct(target, args: unknown[], subclass): object {
      if (args[0] !== ":memory:") onDisk();
      return Reflect.construct(target, args, subclass);
    },
  });
  const prototype: unknown = database.prototype;
  if (!isObject(prototype)) return;
  before(prototype, "loadExtension", onDisk);
  for (const method of ["exec", "prepare"]) {
    before(prototype, method, ([sql]) => {
      if (/\battach\b/i.test(String(sql))) onDisk();
    });
  }
}
