// Ranks what the verdicts say keeps tests from being skipped: untracked causes, flaky files and lost precision.

import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type { Decision } from "../../compiler-db/queries/selection.ts";
import type { DoctorFindings, UntrackedCause } from "../protocol/doctor.ts";
import type { VerdictStore } from "../verdict-store.ts";

export interface Examined {
  readonly test: RootPath;
  readonly decision: Decision;
}

const MAX_FALLBACKS = 10;
/** A cause may end in a sentence that gives the keys which would settle it for its one test. */
const REMEDY = /^(.*?)\. (?:To vouch for it|(If [^,]+)), add to dever\.config\.json: (".*\])$/s;

export function findingsOf(examined: readonly Examined[], verdicts: VerdictStore): DoctorFindings {
  const causes = new Map<string, { tests: Set<RootPath>; costMs: number; condition?: string; keys?: string }>();
  const fallbacks = new Map<string, DoctorFindings["fallbacks"][number]>();
  const flaky = new Set<RootPath>();
  for (const { test, decision } of examined) {
    const { standing, reason } = decision;
    if (!standing) continue;
    if (reason.kind === "flaky" || standing.status === "flaky") flaky.add(test);
    for (const text of standing.untracked) {
      const [, cause = text, condition, keys] = REMEDY.exec(text) ?? [];
      const found = causes.get(cause) ?? { tests: new Set(), costMs: 0, condition, keys };
      causes.set(cause, { ...found, tests: found.tests.add(test), costMs: found.costMs + standing.durationMs });
    }
    for (const fallback of verdicts.details(standing.details).fallbacks) {
      const key = JSON.stringify([fallback.path, fallback.precision, fallback.cause]);
      fallbacks.set(key, { ...fallback, tests: (fallbacks.get(key)?.tests ?? 0) + 1 });
    }
  }
  const untracked = [...causes].map(([cause, found]): UntrackedCause => {
    const tests = [...found.tests].toSorted();
    const configuration = found.keys === undefined ? undefined : configurationFor(found.keys, tests);
    return { cause, tests, costMs: Math.round(found.costMs), condition: found.condition, configuration };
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

function configurationFor(keys: string, tests: readonly RootPath[]): object | undefined {
  const globs = tests.map((test) => test.replace(/[*?[{}()|]/g, "[$&]"));
  try {
    const configuration: object = JSON.parse(`{${keys}}`, (key, value: unknown) => (key === "tests" ? globs : value));
    return configuration;
  } catch {
    // A cause can quote a name that looks like a remedy.
    return undefined;
  }
}
