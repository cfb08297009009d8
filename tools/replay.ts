// Steps through a project's last commits in a copy, and sets Dever beside the full run and the runner's own selection.

import { parseArgs } from "node:util";
import { differencesBetween, formatAgreement } from "./benchmark/agreement.ts";
import { ask, filesRun } from "./benchmark/client.ts";
import { formatShare, formatTable, formatTime, sum } from "./benchmark/figures.ts";
import { checkOut, type Commit, lastCommits } from "./benchmark/history.ts";
import { runBenchmark, subjectFlags, subjectOf, wholeNumber } from "./benchmark/options.ts";
import { hasOwnSelection, type PlainRun, runBaseline, runPlain } from "./benchmark/plain.ts";
import { Sandbox } from "./benchmark/sandbox.ts";
import { type Bounds, boundsFrom, failuresOf, judge, timeoutWords } from "./benchmark/trial.ts";

interface Cost {
  readonly files: number;
  readonly durationMs: number;
}

interface Selected extends Cost {
  /** Files that fail in the full run and not here. */
  readonly missed: readonly string[];
}

interface Step extends Commit {
  readonly full: Cost & { readonly failed: readonly string[] };
  /** `reason` is why the first of its files ran. */
  readonly dever: Selected & { readonly reason: string | undefined; readonly differences: readonly string[] };
  /** Absent if the runner has no selection of its own. */
  readonly own: Selected | undefined;
}

type Total = Cost & { readonly missed: number };

await runBenchmark(
  "npm run replay -- FOLDER [--commits N] [--prepare COMMAND] [--jobs N] [--script NAME] [--slack MS] [--cli PATH] [--json]",
  main,
);

async function main(): Promise<boolean> {
  const { values, positionals } = parseArgs({
    options: { ...subjectFlags, commits: { type: "string" }, prepare: { type: "string" }, slack: { type: "string" } },
    allowPositionals: true,
  });
  const count = wholeNumber("--commits", values.commits, 1) ?? 15;
  const slackMs = wholeNumber("--slack", values.slack, 0) ?? 60_000;
  const say = values.json ? console.error : console.log;
  const sandbox = new Sandbox(subjectOf(positionals, values));
  const [base, ...commits] = await lastCommits(sandbox, count);

  await checkOut(sandbox, base, values.prepare);
  const baseline = await runBaseline(sandbox);
  const bounds = boundsFrom(baseline, slackMs);
  const first = await ask(sandbox, "test", ["--affected", ...timeoutWords(bounds)]);
  const differences = differencesBetween(first, baseline);
  say(`${base.id} to start: ${differences.join("\n    ") || formatAgreement(baseline)}`);

  const steps: Step[] = [];
  for (const commit of commits) {
    await checkOut(sandbox, commit, values.prepare);
    const step = await measure(sandbox, bounds, commit, steps.at(-1) ?? base);
    steps.push(step);
    say(formatStep(step));
  }

  const owns = steps.flatMap(({ own }) => own ?? []);
  const totals = {
    full: totalOf(steps.map(({ full }) => ({ ...full, missed: [] }))),
    dever: totalOf(steps.map(({ dever }) => dever)),
    own: owns.length === steps.length ? totalOf(owns) : undefined,
  };
  const ok = totals.dever.missed === 0;
  if (values.json) console.log(JSON.stringify({ version: 1, ok, differences, totals, commits: steps }, null, 2));
  else console.log(`\n${formatTotals(totals, steps)}`);
  return ok;
}

async function measure(sandbox: Sandbox, bounds: Bounds, commit: Commit, previous: Commit): Promise<Step> {
  const report = await ask(sandbox, "test", ["--affected", ...timeoutWords(bounds)]);
  // The files of the first commit say nothing of this one's.
  const limits = { limitMs: bounds.limitMs };
  const full = await runPlain(sandbox, limits);
  const selection = { kind: "changed", since: previous.id } as const;
  const own = hasOwnSelection(full) ? await runPlain(sandbox, { ...limits, selection }) : undefined;
  const { plainFailed, missed, flaky } = await judge(sandbox, bounds, report, full);
  const failed = plainFailed.filter((path) => !flaky.includes(path));
  const ran = filesRun(report);
  return {
    ...commit,
    full: { ...costOf(full), failed },
    dever: {
      files: ran.length,
      durationMs: report.durationMs,
      missed,
      reason: ran[0]?.reason.message,
      differences: differencesBetween(report, full),
    },
    own: own && { ...costOf(own), missed: failed.filter((path) => !failuresOf(own).includes(path)) },
  };
}

function costOf({ files, durationMs }: PlainRun): Cost {
  return { files: files.length, durationMs };
}

function totalOf(runs: readonly Selected[]): Total {
  return {
    files: sum(runs.map(({ files }) => files)),
    durationMs: sum(runs.map(({ durationMs }) => durationMs)),
    missed: sum(runs.map(({ missed }) => missed.length)),
  };
}

function formatCost({ files, durationMs }: Cost): string {
  return `${files} files in ${formatTime(durationMs)}`;
}

function formatStep({ id, subject, full, dever, own }: Step): string {
  return [
    `${id} ${subject}`,
    `full ${formatCost(full)}, ${full.failed.length} fail; Dever ${formatCost(dever)}` +
      (own ? `; the runner's selection ${formatCost(own)}` : ""),
    ...(dever.reason === undefined ? [] : [dever.reason]),
    ...dever.missed.map((path) => `MISSED by Dever: ${path}`),
    ...(own?.missed ?? []).map((path) => `missed by the runner's selection: ${path}`),
    ...dever.differences.map((difference) => `differs: ${difference}`),
  ].join("\n    ");
}

function formatTotals(
  { full, dever, own }: { readonly full: Total; readonly dever: Total; readonly own: Total | undefined },
  steps: readonly Step[],
): string {
  const formatTotal = (total: Total): string =>
    `${total.missed} missed, ${formatCost(total)} ` +
    `(${formatShare(total.files / full.files)} of files, ${formatShare(total.durationMs / full.durationMs)} of time)`;
  return formatTable([
    ["Commits", `${steps.length}, of which ${steps.filter((step) => step.full.failed.length > 0).length} fail plainly`],
    ["Full run", formatCost(full)],
    ["Dever", formatTotal(dever)],
    ["The runner's selection", own ? formatTotal(own) : "it has none"],
  ]);
}
