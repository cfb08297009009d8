// Runs the chosen files of one suite, the most urgent first, and records each verdict while the next file runs.

import { setMaxListeners } from "node:events";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import type { Reason } from "../compiler-db/queries/reasons.ts";
import type { Outcome, Wishes } from "../native/runners/runner.ts";
import { declaredForAll } from "./declared.ts";
import { Lease } from "./hosts/lease.ts";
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
}

export async function runFiles(
  request: Request,
  suite: OpenSuite,
  chosen: readonly Chosen[],
  settings: RunSettings,
): Promise<FileResult[]> {
  const { emit, namePattern, update } = settings;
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
    for (const path of tests) emit({ kind: "file-start", path });
    const attempt = await runTests(request, suite, tests, { namePattern, update, slot, signal, lease }).catch(
      (error: unknown) => {
        if (!signal.aborted) throw error;
      },
    );
    for (const [index, path] of tests.entries()) {
      const [outcome, reason] = [attempt?.outcomes[index], reasons.get(path)];
      emit({ kind: "file-end", path, status: outcome ? statusOf(outcome) : "not-run" });
      if (outcome?.unites !== undefined && !suite.unit) throw new MustUnite([path, outcome.unites]);
      if (outcome && reason) results.set(path, resultOf(path, reason, outcome));
      if (outcome && outcome.status !== "passed" && settings.bail) stop.abort();
    }
    if (!attempt || isFiltered(suite, settings) || attempt.outcomes.some(({ filtered }) => filtered)) return;
    // Waiting for the verdict before this one bounds the logs in memory.
    const earlier = recording;
    recording = earlier.then(async () => {
      // The turn lets the next file start first.
      await new Promise(setImmediate);
      for (const test of await recordVerdicts(request, suite, tests, attempt, settings.contradiction)) {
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
