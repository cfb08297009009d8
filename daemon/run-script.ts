// Goes through each suite's script as npm would, with Dever in the runner's place.

import { Failure } from "../native/failure.ts";
import { describeEnding, runGroup } from "../native/process/group.ts";
import type { ExpandedRunner, RunnerStage, StepStage } from "../native/script/index.ts";
import type { SuitePlan } from "./plan.ts";
import type { FileResult, Progress, StepResult, TestReport } from "./protocol/reports.ts";
import { notRun, RunsWhole } from "./run-files.ts";
import { environmentFor, type OpenSuite, openSuite, type Request, requireTests } from "./suite.ts";

export interface ScriptSettings {
  readonly steps: boolean;
  readonly bail: boolean;
  readonly emit: (progress: Progress) => void;
  /** Gives a result for each of the suite's tests. */
  readonly runSuite: (suite: OpenSuite) => Promise<FileResult[]>;
}

const HELD_BACK = "an earlier part of the script failed";

export async function runScript(request: Request, settings: ScriptSettings): Promise<TestReport> {
  const files: FileResult[] = [];
  const steps: StepResult[] = [];
  const notices = new Set<string>();
  const leftovers: (() => void)[] = [];
  let ok = true;
  let ranWhole = false;
  try {
    for (const suitePlan of request.plan.suites) {
      for (const notice of suitePlan.notices) notices.add(notice);
      const passed: boolean[] = [];
      for (const stage of suitePlan.stages) {
        const reached =
          stage.kind === "skipped" || (stage.needs.every((index) => passed[index]) && (ok || !settings.bail));
        if (stage.kind === "runner") {
          const suite = reached ? await openSuite(request, suitePlan, stage) : undefined;
          for (const notice of suite?.notices ?? []) notices.add(notice);
          const apart = suite ? await runApart(suite, settings) : await heldBack(request, suitePlan, stage);
          if (apart instanceof RunsWhole)
            notices.add(`\`${stage.label}\` runs as a whole every time: ${apart.message}.`);
          const command = apart instanceof RunsWhole ? suite?.command : suite?.whole;
          const whole = command && (await runStep(request, stage.label, command, settings.emit, leftovers));
          const results = apart instanceof RunsWhole ? [] : apart;
          files.push(...results);
          if (whole) steps.push(whole);
          ranWhole ||= whole !== undefined;
          passed.push(reached && [...results, ...(whole ? [whole] : [])].every(({ status }) => status === "passed"));
          ok &&= passed.at(-1) === true;
        } else if (stage.kind === "step" && reached && settings.steps && request.plan.config.steps) {
          const result = await runStep(request, stage.label, commandOf(request, stage), settings.emit, leftovers);
          steps.push(result);
          passed.push(result.status === "passed");
          ok &&= result.status === "passed" || !stage.fatal;
        } else {
          const detail = stage.kind === "skipped" ? stage.why : reached ? "steps are turned off" : HELD_BACK;
          steps.push({ label: stage.label, status: "not-run", detail });
          passed.push(reached);
        }
      }
    }
  } finally {
    for (const end of leftovers) end();
  }
  if (ok && !ranWhole)
    requireTests(
      request,
      files.map(({ path }) => path),
    );
  return {
    ok,
    files: files.toSorted((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0)),
    steps,
    notices: [...notices],
  };
}

async function runApart(suite: OpenSuite, { runSuite }: ScriptSettings): Promise<FileResult[] | RunsWhole> {
  try {
    return suite.whole ? [] : await runSuite(suite);
  } catch (error) {
    if (error instanceof RunsWhole) return error;
    throw error;
  }
}

function commandOf(request: Request, { command, script }: StepStage): ExpandedRunner {
  const words = [process.platform === "win32" ? "sh" : "/bin/sh", "-c", command];
  return { words, folder: request.workspace.root, environment: environmentFor(request, script) };
}

async function runStep(
  request: Request,
  label: string,
  { words: [file = "", ...rest], folder, environment }: ExpandedRunner,
  emit: ScriptSettings["emit"],
  leftovers: (() => void)[],
): Promise<StepResult> {
  const { workspace, signal } = request;
  emit({ kind: "step-start", label });
  const ending = await runGroup({
    file,
    arguments: rest,
    folder,
    environment,
    stdin: "ignore",
    signal,
    reaper: workspace.reaper,
    onOutput: (_, bytes) => emit({ kind: "step-output", bytes }),
    keep: (end) => void leftovers.push(end),
  });
  return ending.kind === "exit" && ending.status === 0
    ? { label, status: "passed" }
    : { label, status: "failed", detail: describeEnding(ending) };
}

/** The step that failed may be the one that makes the test files. */
async function heldBack(request: Request, suitePlan: SuitePlan, stage: RunnerStage): Promise<FileResult[]> {
  try {
    const { tests } = await openSuite(request, suitePlan, stage);
    return tests.map((test) => notRun(test, { kind: "step", message: HELD_BACK }));
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}
