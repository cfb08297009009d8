// Ranks what the verdicts say keeps tests from being skipped: untracked causes, flaky files and lost precision.

import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type { Decision } from "../../compiler-db/queries/selection.ts";
import { conditionOf, configurationOf, type Remedy, splitRemedy } from "../footprint/remedy.ts";
import type { DoctorFindings, UntrackedCause } from "../protocol/doctor.ts";
import type { VerdictStore } from "../verdict-store.ts";

export interface Examined {
  readonly test: RootPath;
  readonly decision: Decision;
}

const MAX_FALLBACKS = 10;

export function findingsOf(examined: readonly Examined[], verdicts: VerdictStore): DoctorFindings {
  const causes = new Map<string, { tests: Set<RootPath>; costMs: number; remedy?: Remedy }>();
  const fallbacks = new Map<string, DoctorFindings["fallbacks"][number]>();
  const flaky = new Set<RootPath>();
  for (const { test, decision } of examined) {
    const { standing, reason } = decision;
    if (!standing) continue;
    if (reason.kind === "flaky" || standing.status === "flaky") flaky.add(test);
    for (const text of standing.untracked) {
      const { cause, remedy } = splitRemedy(text);
      const found = causes.get(cause) ?? { tests: new Set(), costMs: 0, remedy };
      causes.set(cause, { ...found, tests: found.tests.add(test), costMs: found.costMs + standing.durationMs });
    }
    for (const fallback of verdicts.details(standing.details).fallbacks) {
      const key = JSON.stringify([fallback.path, fallback.precision, fallback.cause]);
      fallbacks.set(key, { ...fallback, tests: (fallbacks.get(key)?.tests ?? 0) + 1 });
    }
  }
  const untracked = [...causes].map(([cause, { tests: found, costMs, remedy }]): UntrackedCause => {
    const tests = [...found].toSorted();
    const settled = remedy && { configuration: configurationOf(remedy, tests), condition: conditionOf(remedy) };
    return { cause, tests, costMs: Math.round(costMs), ...settled };
  });
  return {
    tests: examined.length,
    withVerdict: examined.filter(({ decision }) => decision.standing).length,
    untracked: untracked.toSorted((a, b) => b.costMs - a.costMs || (a.cause < b.cause ? -1 : 1)),
    flaky: [...flaky].toSorted(),
    fallbacks: [...fallbacks.values()]
      .toSorted((a, b) => b.tests - a.tests || (a.path < b.path ? -1 : 1))
      .slice(0, MAX_FALLBACKS),
  };
}
