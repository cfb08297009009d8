// Starts Vitest's next worker while the one before it runs. It waits in Vitest's own code, before any of the project's.

import { AsyncResource } from "node:async_hooks";
import childProcess, { type ChildProcess, type ForkOptions } from "node:child_process";
import { syncBuiltinESMExports } from "node:module";

type ForkCall = [entry: string | URL, words?: readonly string[], options?: ForkOptions];

/** Vitest 3 gives each worker other variables, so none can be started ahead. */
const WORKER = /\/node_modules\/vitest\/dist\/workers\/forks\.js$/;
/** Flags that have Node read or run something of the project's as it starts. */
const PRELOAD =
  /(?:^|\s)(?:-r|--(?:require|import|(?:experimental.)?loader|env.file|experimental.config)[\w-]*)[\s=]+(\S*)/g;

/** Call it before Vitest is imported. */
export function startWorkersAhead(): void {
  const { fork } = childProcess;
  let spare: { readonly key: string; readonly child: ChildProcess } | undefined;

  const prepare = (key: string, call: ForkCall): void => {
    if (spare) return;
    const child = fork(...call);
    const drop = (): void => {
      if (spare?.child === child) spare = undefined;
    };
    spare = { key, child: child.once("exit", drop).once("error", drop) };
  };

  const take = (...call: ForkCall): ChildProcess => {
    if (!canWait(call)) return fork(...call);
    const key = JSON.stringify([call, process.cwd()]);
    const waiting = spare;
    spare = undefined;
    setImmediate(prepare, key, structuredClone(call));
    if (waiting?.key !== key || !waiting.child.connected) {
      waiting?.child.kill("SIGKILL");
      return fork(...call);
    }
    // Its events belong to the run that takes it, and not to the one that started it.
    return Object.assign(waiting.child, { emit: AsyncResource.bind(waiting.child.emit.bind(waiting.child)) });
  };
  Reflect.set(childProcess, "fork", take);
  syncBuiltinESMExports();
}

function canWait([entry, , options]: ForkCall): boolean {
  if (typeof entry !== "string" || !WORKER.test(entry) || !options?.env || !options.execArgv) return false;
  const flags = [...options.execArgv, options.env.NODE_OPTIONS ?? ""].join(" ");
  const preloads = [...flags.matchAll(PRELOAD)].map(([, path = ""]) => path);
  return !flags.includes("--inspect") && preloads.every((path) => path.includes("/node_modules/vitest/"));
}
