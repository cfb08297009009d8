// Runs a script as a test's own Node process, under the tracer, in a spare where one will do.

import { resolve } from "node:path";
import { type Ending, type GroupOptions, runGroup } from "../process/group.ts";
import { forbidsTracing, nodeOptionsInFiles, tracedEnvironment } from "../trace/records.ts";
import type { RunOptions } from "./runner.ts";

export interface TestProcess extends Pick<
  GroupOptions,
  "folder" | "environment" | "interrupts" | "onOutput" | "onLine"
> {
  readonly node: string;
  readonly flags: readonly string[];
  readonly words: readonly [script: string, ...words: string[]];
  /** Those that differ from one file to the next. */
  readonly variables: Readonly<Record<string, string>>;
  /** Node's own modules that a spare loads while it waits. */
  readonly builtins: readonly string[];
  /** As in `TraceSettings`. */
  readonly ownCode?: string;
}

export type ProcessOptions = Pick<RunOptions, "trace" | "slot" | "signal"> &
  Partial<Pick<RunOptions, "timeoutMs" | "spares">> &
  Pick<GroupOptions, "reaper">;

/** With these Node reads a file, or starts to watch the process, before a spare would wait. */
const ACTS_AT_START =
  /--(env-file|inspect|trace-sigint|openssl-config|snapshot-blob|(cpu|heap)-prof|experimental-policy)/;

export function runTestProcess(test: TestProcess, options: ProcessOptions): Promise<Ending> {
  const { node, flags, words, folder, environment, variables, builtins, ownCode } = test;
  const { trace, slot, spares } = options;
  const nodeOptions = environment.NODE_OPTIONS ?? nodeOptionsInFiles(flags, folder);
  const allFlags = [...flags, nodeOptions ?? ""];
  const settings = trace && !forbidsTracing(allFlags) ? { ...trace, ownCode } : undefined;
  const group: GroupOptions = {
    ...test,
    ...options,
    file: node,
    arguments: [...flags, ...words],
    environment: { ...environment, ...variables, ...(settings && tracedEnvironment(nodeOptions, settings)) },
    stdin: "pipe",
    ...(trace && { traceFolder: trace.folder }),
  };
  if (!settings || !spares || allFlags.some((flag) => ACTS_AT_START.test(flag))) return runGroup(group);

  const [script, ...rest] = words;
  const waiting = tracedEnvironment(nodeOptions, { ...settings, folder: "", spare: builtins });
  const spare = { ...group, arguments: [...flags, settings.tracerPath], environment: { ...environment, ...waiting } };
  const release = { folder: settings.folder, words: [resolve(folder, script), ...rest], variables } as const;
  return runGroup(group, () => spares.release(slot, spare, release));
}
