// Runs the project's own `npm test`, and gives each test file's result.

import { buildSync } from "esbuild";
import { fs, path } from "zx";
import { sum } from "./figures.ts";
import { Refusal } from "./options.ts";
import { type PlainFile, type ProbeEvent, type ProbeSettings, reporterKey, type RunnerName } from "./probe/log.ts";
import type { Sandbox } from "./sandbox.ts";

export interface PlainRun {
  /** Whether the whole script passed. */
  readonly ok: boolean;
  /** No file was left out on purpose. */
  readonly whole: boolean;
  readonly files: readonly PlainFile[];
  readonly durationMs: number;
  /** The runners that the script started, and the time in their processes. node:test is not among them. */
  readonly runners: readonly RunnerName[];
  readonly runnerMs: number;
  readonly output: string;
}

export type PlainLimits = Partial<Pick<ProbeSettings, "only" | "selection" | "limitsMs" | "limitMs" | "mostHangs">>;

/** Dever's default for one file. */
const defaultLimitMs: number = 600_000;

/** A hang under Vitest, Jest or Mocha ends the script, which then starts again for the known files that are left. */
export async function runPlain(sandbox: Sandbox, limits: PlainLimits = {}): Promise<PlainRun> {
  const { run, stuck } = await runOnce(sandbox, limits);
  const mostHangs = (limits.mostHangs ?? Infinity) - stuck;
  const known = limits.only ?? Object.keys(limits.limitsMs ?? {});
  const only = known.filter((test) => !run.files.some((file) => file.path === test));
  if (stuck === 0 || mostHangs <= 0 || only.length === 0 || only.length === known.length || limits.selection)
    return run;
  const rest = await runPlain(sandbox, { ...limits, only, mostHangs });
  return { ...run, files: merged([...run.files, ...rest.files]), durationMs: run.durationMs + rest.durationMs };
}

/** The run of the unedited project, which must reach the runner. */
export async function runBaseline(sandbox: Sandbox): Promise<PlainRun> {
  const run = await runPlain(sandbox);
  if (run.files.length > 0) return run;
  throw new Refusal(
    `npm test started no test file. It must reach node --test, Vitest, Jest or Mocha, and keep NODE_OPTIONS. Its output ends:\n${run.output}`,
  );
}

export function hasOwnSelection({ runners }: PlainRun): boolean {
  return runners.length > 0 && !runners.includes("mocha");
}

async function runOnce(sandbox: Sandbox, limits: PlainLimits): Promise<{ run: PlainRun; stuck: number }> {
  const { root, subject, environment, scratch } = sandbox;
  const probe = path.join(scratch, "probe.cjs");
  const reporter = path.join(scratch, "probe-reporter.mjs");
  const log = path.join(scratch, "probe.log");
  const settingsFile = path.join(scratch, "probe.json");
  if (!fs.existsSync(probe)) {
    const entry = path.join(import.meta.dirname, "probe/main.ts");
    buildSync({ entryPoints: [entry], outfile: probe, format: "cjs", platform: "node", bundle: true });
    fs.writeFileSync(reporter, `export default globalThis[Symbol.for("${reporterKey}")];`);
  }
  const settings: ProbeSettings = { root, log, reporter, jobs: subject.jobs, limitMs: defaultLimitMs, ...limits };
  fs.writeJsonSync(settingsFile, settings);
  fs.writeFileSync(log, "");

  const variables = {
    DEVER_PROBE: settingsFile,
    NODE_OPTIONS: `--require ${JSON.stringify(probe)} ${environment.NODE_OPTIONS ?? ""}`,
    npm_config_update_notifier: "false",
    npm_config_logs_max: "0",
  };
  const silence = new AbortController();
  const watch = setInterval(() => isSilent(settings) && silence.abort(), 250);
  const { status, stdout, stderr, durationMs } = await sandbox
    .run("npm", ["run", subject.script ?? "test"], { variables, signal: silence.signal })
    .finally(() => clearInterval(watch));

  const events = eventsIn(log);
  const { aborted } = silence.signal;
  const unfinished = unfinishedIn(events).map((file): PlainFile => ({
    path: file,
    status: aborted ? "hung" : "failed",
    durationMs: 0,
    cases: [],
  }));
  const results = events.flatMap((event) => (event.kind === "result" ? event.file : []));
  const run = {
    ok: status === 0,
    whole: !limits.only && !limits.selection,
    // A runner takes a path as a pattern, so it may run more than it was asked to.
    files: merged([...results, ...unfinished]).filter((file) => limits.only?.includes(file.path) ?? true),
    durationMs,
    runners: [...new Set(events.flatMap((event) => (event.kind === "runner-start" ? event.runner : [])))],
    runnerMs: sum(events.map((event) => (event.kind === "runner-end" ? event.durationMs : 0))),
    output: (stdout + stderr).slice(-2000),
  };
  return { run, stuck: aborted ? unfinished.length : 0 };
}

/** Whether a runner is at work, and no file has started or ended for as long as one may take. */
function isSilent({ log, limitMs }: ProbeSettings): boolean {
  if (Date.now() - fs.statSync(log).mtimeMs < limitMs) return false;
  const kinds = eventsIn(log).map(({ kind }) => kind);
  return kinds.filter((kind) => kind === "runner-start").length > kinds.filter((kind) => kind === "runner-end").length;
}

/** A process that is killed can leave half a line. */
function eventsIn(log: string): ProbeEvent[] {
  const lines = fs.readFileSync(log, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line) as ProbeEvent);
}

function unfinishedIn(events: readonly ProbeEvent[]): string[] {
  const open = new Set<string>();
  for (const event of events) {
    if (event.kind === "file-start") open.add(event.path);
    if (event.kind === "file-end") open.delete(event.path);
  }
  return [...open];
}

function merged(results: readonly PlainFile[]): PlainFile[] {
  const files = new Map<string, PlainFile>();
  for (const result of results) {
    const before = files.get(result.path);
    files.set(result.path, {
      path: result.path,
      status: before && before.status !== "passed" ? before.status : result.status,
      durationMs: (before?.durationMs ?? 0) + result.durationMs,
      ...(result.cases ? { cases: [...(before?.cases ?? []), ...result.cases] } : {}),
    });
  }
  return [...files.values()].toSorted((a, b) => (a.path < b.path ? -1 : 1));
}
