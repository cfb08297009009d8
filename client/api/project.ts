// The commands, as methods of one project.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { DoctorReport } from "../../daemon/protocol/doctor.ts";
import type { DaemonStatus } from "../../daemon/protocol/messages.ts";
import type * as Report from "../../daemon/protocol/reports.ts";
import type { Caller } from "../../daemon/protocol/requests.ts";
import { socketPath, stateFolderOf } from "../../daemon/protocol/state-folder.ts";
import { exchange } from "../connection.ts";
import type { CommandName } from "../grammar.ts";
import { findRoot } from "../root.ts";
import { ask, stopDaemon, type Target } from "../session.ts";
import { cacheFolder, currentCaller, currentFolder } from "../surroundings.ts";
import { call } from "./call.ts";
import { type AnyOptions, commandOf } from "./command.ts";
import type * as Options from "./options.ts";
import { startWatch, type Watch } from "./watch.ts";

/** It holds no connection between commands, so there is nothing to close. */
export interface Project {
  /** A real path. The paths in reports are relative to it. */
  readonly root: string;
  test(options?: Options.TestOptions): Promise<Report.TestReport>;
  affected(options?: Options.AffectedOptions): Promise<Report.AffectedReport>;
  /** `target` is `PATH` or `PATH:LINE`. */
  why(target: string, options?: Options.WhyOptions): Promise<Report.WhyReport>;
  audit(options?: Options.AuditOptions): Promise<Report.AuditReport>;
  doctor(options?: Options.SuiteOptions): Promise<DoctorReport>;
  query(name: string, args?: readonly string[], options?: Options.CallOptions): Promise<Report.QueryReport>;
  selftest(options?: Options.SelftestOptions): Promise<Report.SelftestReport>;
  cacheStatus(options?: Options.CallOptions): Promise<Report.CacheReport>;
  cacheClear(options?: Options.CallOptions): Promise<Report.CacheReport>;
  /** Undefined if none is running. It starts none. */
  daemonStatus(options?: Options.CallOptions): Promise<DaemonStatus | undefined>;
  /** Resolves once the daemon is gone, to whether one was running. */
  daemonStop(options?: Options.CallOptions): Promise<boolean>;
  /** Starts at once. */
  watch(options?: Options.WatchOptions): Watch;
}

export function openProject(options: Options.ProjectOptions = {}): Promise<Project> {
  return call({}, async () => {
    const cwd = options.cwd === undefined ? undefined : realpathSync.native(options.cwd);
    const root = await findRoot(cwd ?? currentFolder(), options.root);
    const folder = cwd ?? (options.root === undefined ? currentFolder() : root);
    const stateFolder = stateFolderOf(resolve(options.cacheFolder ?? cacheFolder()), root);
    const target: Target = { root, stateFolder, mode: options.daemon === false ? "private" : "shared" };
    return projectAt(target, () => callerOf(folder, options));
  });
}

function projectAt(target: Target, currentOne: () => Caller): Project {
  const report = <T>(name: CommandName, operands: readonly string[], options: AnyOptions = {}): Promise<T> =>
    call(options, async (listeners) => {
      const [command, caller] = [commandOf(name, operands, options), currentOne()];
      const answer = await ask(target, (identity) => ({ kind: "command", identity, command, caller }), listeners);
      if (answer.kind !== "report") throw new Error(`The daemon answered a command with ${answer.kind}.`);
      const parsed: T = JSON.parse(answer.json.toString());
      return parsed;
    });
  return {
    root: target.root,
    test: (options) => report("test", options?.paths ?? [], options),
    affected: (options) => report("affected", options?.paths ?? [], options),
    why: (path, options) => report("why", [path], options),
    audit: (options) => report("audit", options?.paths ?? [], options),
    doctor: (options) => report("doctor", [], options),
    query: (name, args = [], options) => report("query", [name, ...args], options),
    selftest: (options) => report("selftest", options?.only ? [options.only] : [], options),
    cacheStatus: (options) => report("cache", ["status"], options),
    cacheClear: (options) => report("cache", ["clear"], options),
    daemonStatus: (options = {}) =>
      call(options, async (listeners) => {
        const ending = await exchange(socketPath(target.stateFolder), { kind: "status" }, listeners);
        return ending.kind === "status" ? ending.status : undefined;
      }),
    daemonStop: (options = {}) =>
      call(options, async (listeners) => (await stopDaemon(target.stateFolder, "cancel", listeners)) !== undefined),
    watch: (options = {}) => startWatch(target, currentOne(), options),
  };
}

function callerOf(folder: string, { env, root }: Options.ProjectOptions): Caller {
  const caller = { ...currentCaller(folder), namesRoot: root !== undefined };
  if (!env) return caller;
  const given = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const]));
  return { ...caller, environment: Object.fromEntries(given) };
}
