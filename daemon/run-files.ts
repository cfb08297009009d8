// Runs the chosen files of one suite, the most urgent first, and records each verdict while the next file runs.

import { setMaxListeners } from "node:events";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import type { Reason } from "../compiler-db/queries/reasons.ts";
import type { Outcome } from "../native/runners/runner.ts";
import { declaredFor } from "./declared.ts";
import { Lease } from "./hosts/lease.ts";
import { type Contradiction, isFiltered, recordVerdict, runTest } from "./judge.ts";
import { placeProblems } from "./place-problems.ts";
import type { FileResult, Progress } from "./protocol/reports.ts";
import { schedule } from "./schedule.ts";
import type { OpenSuite, Request } from "./suite.ts";

export interface Chosen {
  readonly test: RootPath;
  readonly reason: Reason;
  readonly urgency: number;
}

export interface RunSettings {
  readonly jobs: number | undefined;
  readonly namePattern: string | undefined;
  readonly bail: boolean;
  readonly contradiction: Contradiction;
  readonly emit: (progress: Progress) => void;
}

/** A file's run has shown that its suite must run whole. The message says why. */
export class RunsWhole extends Error {}

export async function runFiles(
  request: Request,
  suite: OpenSuite,
  chosen: readonly Chosen[],
  settings: RunSettings,
): Promise<FileResult[]> {
  const { emit, namePattern } = settings;
  const stop = new AbortController();
  const signal = AbortSignal.any([request.signal, stop.signal]);
  setMaxListeners(0, signal);
  const results = new Map<RootPath, FileResult>();
  const tests = chosen.map(({ test }) => test);
  const lease = suite.runner.run ? undefined : new Lease(request.workspace, suite.setup, tests);
  let recording: Promise<void> = Promise.resolve();

  const run = async ({ test, reason }: Chosen, slot: number): Promise<void> => {
    emit({ kind: "file-start", path: test });
    const attempt = await runTest(request, suite, test, { namePattern, slot, signal, lease }).catch(
      (error: unknown) => {
        if (!signal.aborted) throw error;
      },
    );
    emit({ kind: "file-end", path: test, status: attempt ? statusOf(attempt.outcome) : "not-run" });
    if (!attempt) return;
    if (attempt.outcome.whole !== undefined) throw new RunsWhole(attempt.outcome.whole);
    const result = resultOf(test, reason, attempt.outcome);
    results.set(test, result);
    if (result.status === "failed" && settings.bail) stop.abort();
    if (isFiltered(suite, settings) || attempt.outcome.filtered) return;
    // Waiting for the verdict before this one bounds the logs in memory.
    const earlier = recording;
    recording = earlier.then(async () => {
      // The turn lets the next file start first.
      await new Promise(setImmediate);
      if (await recordVerdict(request, suite, test, attempt, settings.contradiction))
        results.set(test, { ...result, flaky: true });
    });
    recording.catch(() => stop.abort());
    await earlier;
  };

  const ordered = chosen.toSorted((a, b) => b.urgency - a.urgency);
  const work = ordered.map((each) => ({
    locks: declaredFor(suite.config, each.test).locks,
    run: (slot: number) => run(each, slot),
  }));
  try {
    await schedule(work, settings.jobs ?? suite.jobs, signal);
  } finally {
    await recording.finally(() => lease?.release());
  }
  request.signal.throwIfAborted();
  for (const [test, result] of results) {
    if (result.problems)
      results.set(test, { ...result, problems: await placeProblems(request, test, result.problems) });
  }
  return chosen.map(({ test, reason }) => results.get(test) ?? notRun(test, reason));
}

export function notRun(path: RootPath, reason: Reason): FileResult {
  return { path, status: "not-run", cached: false, reason, durationMs: 0, cases: [] };
}

function resultOf(path: RootPath, reason: Reason, outcome: Outcome): FileResult {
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
