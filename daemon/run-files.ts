// Runs the chosen files of one suite, the most urgent first, and records each verdict while the next file runs.

import { setMaxListeners } from "node:events";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import type { Reason } from "../compiler-db/queries/reasons.ts";
import type { Outcome, Wishes } from "../native/runners/runner.ts";
import { declaredForAll } from "./declared.ts";
import { type Attempt, Lease } from "./hosts/lease.ts";
import { isFiltered, runTests } from "./judge.ts";
import { placeProblems } from "./place-problems.ts";
import type { FileResult, Progress } from "./protocol/reports.ts";
import { type Contradiction, recordVerdicts } from "./record.ts";
import { schedule } from "./schedule.ts";
import type { OpenSuite, Request } from "./suite.ts";
import { MustUnite } from "./unit.ts";

export interface Chosen {
  readonly test: RootPath;
  readonly reason: Reason;
  readonly urgency: number;
}

export interface RunSettings extends Wishes {
  readonly jobs: number | undefined;
  readonly bail: boolean;
  readonly contradiction: Contradiction;
  readonly emit: (progress: Progress) => void;
  readonly steering?: Steering | undefined;
}

const WITH_ITS_UNIT: Reason = { kind: "unit", message: "it shares a process with a file that runs" };

/** Lets a watch follow a run, and cut short the parts of it that a save has outdated. */
export interface Steering {
  /** Once it aborts, no other file starts. */
  readonly drained: AbortSignal;
  /** Gives what cancels these files alone. */
  start(tests: readonly RootPath[]): AbortSignal;
  end(tests: readonly RootPath[], attempt: Attempt | undefined): void;
  recorded(tests: readonly RootPath[], moved: readonly RootPath[]): void;
}

export async function runFiles(
  request: Request,
  suite: OpenSuite,
  chosen: readonly Chosen[],
  settings: RunSettings,
): Promise<FileResult[]> {
  const { emit, namePattern, update, steering } = settings;
  const stop = new AbortController();
  const signal = AbortSignal.any([request.signal, stop.signal]);
  setMaxListeners(0, signal);
  const results = new Map<RootPath, FileResult>();
  const reasons = new Map(chosen.map(({ test, reason }) => [test, reason]));
  const ordered = chosen.toSorted((a, b) => b.urgency - a.urgency).map(({ test }) => test);
  const apart = ordered.filter((test) => !suite.unit?.tests.has(test));
  const together = apart.length < ordered.length ? [...(suite.unit?.tests ?? [])] : [];
  const lease = suite.runner.run ? undefined : new Lease(request.workspace, suite.setup, [...together, ...apart]);
  let recording: Promise<void> = Promise.resolve();

  const run = async (tests: readonly RootPath[], slot: number): Promise<void> => {
    const reasonOf = (test: RootPath): Reason => reasons.get(test) ?? WITH_ITS_UNIT;
    for (const path of tests) emit({ kind: "file-start", path, reason: reasonOf(path) });
    const own = steering ? AbortSignal.any([signal, steering.start(tests)]) : signal;
    const attempt = await runTests(request, suite, tests, { namePattern, update, slot, signal: own, lease }).catch(
      (error: unknown) => {
        if (!own.aborted) throw error;
        return undefined;
      },
    );
    steering?.end(tests, attempt);
    for (const [index, path] of tests.entries()) {
      const outcome = attempt?.outcomes[index];
      if (outcome?.unites !== undefined && !suite.unit) throw new MustUnite([path, outcome.unites]);
      if (outcome && outcome.status !== "passed" && settings.bail) stop.abort();
      const problems =
        outcome && outcome.status !== "passed" ? await placeProblems(request, path, outcome.problems) : [];
      const result = outcome ? resultOf(path, reasonOf(path), { ...outcome, problems }) : notRun(path, reasonOf(path));
      results.set(path, result);
      emit({ kind: "file-end", path, status: result.status, result: { ...result, cases: [] } });
    }
    if (!attempt || isFiltered(suite, settings) || attempt.outcomes.some(({ filtered }) => filtered)) return;
    // Waiting for the verdict before this one bounds the logs in memory.
    const earlier = recording;
    recording = earlier.then(async () => {
      // The turn lets the next file start first.
      await new Promise(setImmediate);
      const { flaky, moved } = await recordVerdicts(request, suite, tests, attempt, settings.contradiction);
      steering?.recorded(tests, moved);
      for (const test of flaky) {
        const result = results.get(test);
        if (result) results.set(test, { ...result, flaky: true });
      }
    });
    recording.catch(() => stop.abort());
    await earlier;
  };

  const work = apart.map((test) => ({
    locks: declaredForAll(suite.config, [test]).locks,
    run: (slot: number) => run([test], slot),
  }));
  try {
    // A unit uses as many workers as its runner allows, so nothing runs beside it.
    if (together.length > 0) await run(together, 1);
    await schedule(work, settings.jobs ?? suite.jobs, steering ? AbortSignal.any([signal, steering.drained]) : signal);
  } finally {
    await recording.finally(() => lease?.release());
  }
  request.signal.throwIfAborted();
  return chosen.map(({ test, reason }) => results.get(test) ?? notRun(test, reason));
}

export function notRun(path: RootPath, reason: Reason): FileResult {
  return { path, status: "not-run", cached: false, reason, durationMs: 0, cases: [] };
}

export function resultOf(path: RootPath, reason: Reason, outcome: Outcome): FileResult {
  const { cases, durationMs, problems, stdout, stderr } = outcome;
  const status = statusOf(outcome);
  return {
    path,
    status,
    cached: false,
    reason,
    durationMs,
    cases,
    ...(status === "failed" ? { problems, stdout, stderr } : {}),
  };
}

function statusOf({ status }: Outcome): "passed" | "failed" {
  return status === "passed" ? "passed" : "failed";
}
