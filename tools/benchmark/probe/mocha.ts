// Listens to Mocha's runner beside the project's own reporter. A case belongs to the file that was loading when it was defined.

import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { hideProbe, type PlainCase, ProbeLog, type ProbeSettings } from "./log.ts";

interface Runnable {
  readonly type?: string;
  readonly file?: string;
  readonly parent?: { readonly root?: boolean };
  titlePath(): string[];
}

interface Runner {
  on(event: string, listener: (runnable: Runnable) => void): unknown;
}

interface Mocha {
  files: string[];
  readonly options: { readonly file?: readonly string[] };
  loadFilesAsync: (this: Mocha, ...rest: unknown[]) => unknown;
  run: (this: Mocha, ...rest: unknown[]) => Runner;
}

/** Mocha starts itself again to pass flags to Node, so nothing is recorded or hidden until it has files. */
export function probeMocha(settings: ProbeSettings, folder: string): void {
  const { prototype } = createRequire(join(folder, "package.json"))("./lib/mocha.js") as { prototype: Mocha };
  const { loadFilesAsync, run } = prototype;
  const log = new ProbeLog(settings);
  let first: Mocha | undefined;
  const begin = (mocha: Mocha): void => {
    if (first) return;
    first = mocha;
    hideProbe();
    log.followRunner("mocha");
    if (!settings.only) return;
    const shared = (mocha.options.file ?? []).map((file) => resolve(file));
    const wanted = new Set([...shared, ...settings.only.map((path) => join(settings.root, path))]);
    mocha.files = mocha.files.filter((file) => wanted.has(file));
  };
  prototype.loadFilesAsync = function (...rest) {
    begin(this);
    return loadFilesAsync.apply(this, rest);
  };
  prototype.run = function (...rest) {
    begin(this);
    const runner = run.apply(this, rest);
    if (this === first) follow(runner, log);
    return runner;
  };
}

function follow(runner: Runner, log: ProbeLog): void {
  let current: { readonly file: string; readonly cases: PlainCase[]; passed: boolean } | undefined;
  const leave = (): void => {
    if (current) log.end(current.file, current.passed, current.cases);
    current = undefined;
  };
  const enter = ({ file, type, parent }: Runnable): void => {
    // A root hook fails the file that it ran for.
    if (!file || file === current?.file || (current && type === "hook" && parent?.root)) return;
    leave();
    current = { file, cases: [], passed: true };
    log.start(file);
  };
  const note = (runnable: Runnable, status: PlainCase["status"]): void => {
    enter(runnable);
    if (current && status === "failed") current.passed = false;
    if (runnable.type !== "hook") current?.cases.push({ name: runnable.titlePath().join(" > "), status });
  };
  runner.on("suite", enter);
  runner.on("test", enter);
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (runnable) => note(runnable, "failed"));
  runner.on("end", leave);
}
