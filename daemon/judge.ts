// Runs one test file under the tracer, and records its verdict.

import { rmSync } from "node:fs";
import { type Context, digestOf } from "../compiler-db/engine/index.ts";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import type { Verdict } from "../compiler-db/queries/footprint.ts";
import { changesSince, conditionsOf, isFresh } from "../compiler-db/queries/selection.ts";
import { killGroup } from "../native/process/kill.ts";
import type { Outcome } from "../native/runners/runner.ts";
import { readLogs, recordsOf, type Thread } from "../native/trace/logs.ts";
import { observeTest } from "./footprint/test.ts";
import type { Lease } from "./hosts/lease.ts";
import { type OpenSuite, type Request, selectionKey } from "./suite.ts";

export interface JudgeOptions {
  readonly namePattern: string | undefined;
  readonly slot: number;
  readonly signal: AbortSignal;
  /** For a runner that runs its files in its host. */
  readonly lease: Lease | undefined;
}

export interface Attempt {
  readonly outcome: Outcome;
  readonly threads: readonly Thread[];
}

/** What becomes of a pass that holds when the file now fails. */
export type Contradiction = "flaky" | "drop";

/** The tracer hands out proxies for `process.env` and for stats, and V8 clones no proxy. */
const CLONE_ERROR = /could not be cloned/;

/** A test must not fail for having been traced, so a failure that tracing can cause is judged again with less. */
export async function runTest(
  request: Request,
  suite: OpenSuite,
  test: RootPath,
  options: JudgeOptions,
): Promise<Attempt> {
  if (isFiltered(suite, options)) return attempt(request, suite, test, options, "none");
  const { precision } = suite.config;
  const coverage = typeof precision !== "string" || precision === "function";
  const first = await attempt(request, suite, test, options, coverage ? "functions" : "modules");
  const { status, problems, stderr } = first.outcome;
  if (status === "timeout" && coverage) return attempt(request, suite, test, options, "modules");
  const mayBeProxy =
    status === "failed" &&
    !options.lease &&
    [stderr, ...problems.map(({ message }) => message)].some((text) => CLONE_ERROR.test(text));
  return mayBeProxy ? attempt(request, suite, test, options, "none") : first;
}

export function isFiltered(suite: OpenSuite, { namePattern }: Pick<JudgeOptions, "namePattern">): boolean {
  return suite.runner.filtered || namePattern !== undefined;
}

/** Says whether the file has now both passed and failed on the same inputs. */
export async function recordVerdict(
  { workspace, signal }: Request,
  suite: OpenSuite,
  test: RootPath,
  { outcome, threads }: Attempt,
  contradiction: Contradiction,
): Promise<boolean> {
  const { config, setup } = suite;
  const key = selectionKey(suite, test);
  const unchangedOf = async (context: Context): Promise<Verdict[]> => {
    const older = workspace.verdicts.of(test);
    const changes = await Promise.all(older.map((verdict) => changesSince(context, verdict, key, false)));
    return older.filter((_, index) => changes[index]?.length === 0);
  };
  workspace.refresh();
  const [footprint, conditions, unchanged] = await workspace.database.read(
    (context) =>
      Promise.all([
        observeTest(workspace, context, { test, threads, config, setup }),
        conditionsOf(context, key),
        unchangedOf(context),
      ]),
    { signal },
  );

  const recordedAtMs = Date.now();
  const passed = outcome.status === "passed";
  const holding = unchanged.filter(
    (verdict) => verdict.untracked.length === 0 && isFresh(verdict, recordedAtMs, config.expiryDays),
  );
  // A timeout says as much of the machine as of the test, and inputs that moved were not the same inputs.
  const comparable = outcome.status !== "timeout" && !footprint.moved;
  const contradicts = comparable && holding.some(({ status }) => status !== (passed ? "passed" : "failed"));
  const flaky = passed ? contradicts || outcome.retried === true : contradicts && contradiction === "flaky";
  const superseded = new Set(unchanged.map(digestOf));
  const revise = (older: Verdict): Verdict | undefined => {
    if (!superseded.has(digestOf(older))) return older;
    if (older.status === "failed" || !holding.some((each) => digestOf(each) === digestOf(older))) return undefined;
    return !passed && (flaky || older.status === "flaky") ? { ...older, status: "flaky" } : undefined;
  };

  const ended = outcome.status === "timeout" ? ["timed out"] : outcome.status === "killed" ? ["was killed"] : [];
  const status = !passed ? "failed" : flaky ? "flaky" : "passed";
  const { parts, untracked, fallbacks, size } = footprint;
  const { cases, durationMs } = outcome;
  const verdict = { status, conditions, untracked: [...ended, ...untracked], size, durationMs, recordedAtMs } as const;
  workspace.verdicts.add(test, verdict, { parts, details: { cases: passed ? cases : [], fallbacks } }, revise);
  return flaky;
}

async function attempt(
  { workspace }: Request,
  suite: OpenSuite,
  test: RootPath,
  options: JudgeOptions,
  tracing: "functions" | "modules" | "none",
): Promise<Attempt> {
  const { run } = suite.runner;
  if (options.lease)
    return options.lease.run(test, { ...options, coverage: tracing === "functions", timeoutMs: suite.timeoutMs });
  if (!run) throw new Error("A runner that runs files in its host needs a lease");
  const trace = tracing === "none" ? undefined : workspace.newTrace("test", tracing === "functions");
  const running = run(test, { ...options, trace, timeoutMs: suite.timeoutMs, reaper: workspace.reaper });
  await running.catch(() => {});
  const threads = trace ? readLogs(trace.folder) : [];
  for (const { pid } of recordsOf(threads, "detached")) killGroup(pid);
  if (trace) rmSync(trace.folder, { recursive: true, force: true, maxRetries: 3 });
  return { outcome: await running, threads };
}
