// The `affected` command.

import type { AffectedReport } from "../protocol/reports.ts";
import { decideAll, openAllSuites, type Request, requireTests } from "../suite.ts";

export async function affected(request: Request): Promise<AffectedReport> {
  const suites = await openAllSuites(request);
  const whole = suites.filter((suite) => suite.whole);
  if (whole.length === 0)
    requireTests(
      request,
      suites.flatMap(({ tests }) => tests),
    );
  const decisions = (await Promise.all(suites.map((suite) => decideAll(request, suite)))).flat();
  const tests = decisions.flatMap(({ test, decision }) =>
    decision.kind === "run" ? [{ path: test, reason: decision.reason }] : [],
  );

  const { plan } = request;
  const before = plan.suites.flatMap(({ stages }) =>
    stages.slice(
      0,
      stages.findLastIndex(({ kind }) => kind === "runner"),
    ),
  );
  const steps = plan.config.steps ? before.filter(({ kind }) => kind === "step") : [];
  return {
    ok: true,
    tests: tests.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
    unaffected: decisions.length - tests.length,
    notices: [
      ...whole.flatMap(({ notices }) => notices),
      ...new Set(plan.suites.flatMap(({ notices }) => notices)),
      ...new Set(steps.map(({ label }) => `The step \`${label}\` has not run. What it writes may affect more tests.`)),
    ],
  };
}
