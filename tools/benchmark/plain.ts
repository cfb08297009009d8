// Runs the project's own `npm test`, and gives each test file's result.

import { buildSync } from "esbuild";
import { fs, path } from "zx";
import { Refusal } from "./options.ts";
import type { PlainFile, ProbeSettings } from "./probe.ts";
import type { Sandbox } from "./sandbox.ts";

export interface PlainRun {
  /** Whether the whole script passed. */
  readonly ok: boolean;
  readonly files: readonly PlainFile[];
  readonly durationMs: number;
  readonly output: string;
}

export type PlainLimits = Partial<Pick<ProbeSettings, "only" | "limitsMs" | "limitMs" | "mostHangs">>;

/** Dever's default for one file. */
const defaultLimitMs: number = 600_000;

export async function runPlain(sandbox: Sandbox, limits: PlainLimits = {}): Promise<PlainRun> {
  const probe = path.join(sandbox.scratch, "probe.cjs");
  const log = path.join(sandbox.scratch, "probe.log");
  const settingsFile = path.join(sandbox.scratch, "probe.json");
  if (!fs.existsSync(probe)) {
    buildSync({ entryPoints: [path.join(import.meta.dirname, "probe.ts")], outfile: probe, format: "cjs" });
  }
  const { root, subject, environment } = sandbox;
  const settings: ProbeSettings = { root, log, jobs: subject.jobs, limitMs: defaultLimitMs, ...limits };
  fs.writeJsonSync(settingsFile, settings);
  fs.writeFileSync(log, "");

  const variables = {
    DEVER_PROBE: settingsFile,
    NODE_OPTIONS: `--require ${JSON.stringify(probe)} ${environment.NODE_OPTIONS ?? ""}`,
    npm_config_update_notifier: "false",
    npm_config_logs_max: "0",
  };
  const { status, stdout, stderr, durationMs } = await sandbox.run("npm", ["test"], { variables });
  const lines = fs.readFileSync(log, "utf8").split("\n").filter(Boolean);
  const files = lines.map((line) => JSON.parse(line) as PlainFile).toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return { ok: status === 0, files, durationMs, output: (stdout + stderr).slice(-2000) };
}

/** The run of the unedited project, which must reach the runner. */
export async function runBaseline(sandbox: Sandbox): Promise<PlainRun> {
  const run = await runPlain(sandbox);
  if (run.files.length > 0) return run;
  throw new Refusal(
    `npm test started no test file. It must reach node --test, and keep NODE_OPTIONS. Its output ends:\n${run.output}`,
  );
}
