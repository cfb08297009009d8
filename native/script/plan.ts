// Splits a script into the stages that `npm run` would go through.

import { parse } from "unbash";
import type { Command, PipelineNode, Statement } from "unbash";
import { callsOf } from "./calls.ts";
import type { Call, Calls } from "./calls.ts";
import type { FanOut } from "./fan-out.ts";
import { constructName, isRepeatable, scriptHazard, stepHazard } from "./hazards.ts";
import { scriptText } from "./manifest.ts";
import type { Manifest } from "./manifest.ts";
import { notUnderstood, refusal } from "./refusal.ts";
import { replay, settingOf } from "./setting.ts";
import type { Setting } from "./setting.ts";
import type { FanOutStage, IsRunner, RunnerStage, Stage, StepStage } from "./stage.ts";
import { folderAfter, Survey } from "./survey.ts";
import type { Finding, ScriptSource } from "./survey.ts";
import { quote } from "./word.ts";
import { unwrap } from "./wrappers.ts";

const MAX_STAGES = 1000;

/** `args`, `hooks` and `settings` come from the command that calls the script. */
export interface PlanOptions extends Partial<Omit<Call, "script">> {
  readonly settings?: readonly Setting[];
  /** Which fan-outs to follow. The others are steps. */
  readonly holdsTests?: (fanOut: FanOut) => boolean;
}

export function planScript(manifest: Manifest, name: string, isRunner: IsRunner, options: PlanOptions = {}): Stage[] {
  const { args = "", hooks = true, settings = [], holdsTests } = options;
  const survey = new Survey(manifest, isRunner, holdsTests);
  const call = { script: name, args, hooks };
  if (!survey.ofCall(call).has("runner")) {
    if (survey.missing !== undefined) throw missingScript(survey.missing);
    const cause = `The script "${name}" starts no test runner that Dever knows:\n  ${scriptText(manifest, name)}`;
    throw refusal("no-runner", cause);
  }
  const plan: Plan = { manifest, isRunner, survey, stages: [], singleUse: new Map(), coverageOff: false };
  const outcome = planCall(plan, call, settings, []);
  return plan.stages.map((stage, index) =>
    stage.kind === "skipped" ? stage : { ...stage, fatal: outcome.includes(index) },
  );
}

/** The script and its hooks, each as one step. */
export function planSteps(manifest: Manifest, name: string, options: PlanOptions = {}): StepStage[] {
  const { args = "", hooks = true, settings = [] } = options;
  const survey = new Survey(manifest, () => false);
  const plan: Plan = { manifest, isRunner: () => false, survey, stages: [], singleUse: new Map(), coverageOff: false };
  planCall(plan, { script: name, args, hooks }, settings, []);
  return plan.stages.filter((stage) => stage.kind === "step");
}

export function startsRunner(manifest: Manifest, call: Call, isRunner: IsRunner): boolean {
  return new Survey(manifest, isRunner).ofCall(call).has("runner");
}

interface Plan {
  readonly manifest: Manifest;
  readonly isRunner: IsRunner;
  readonly survey: Survey;
  readonly stages: Stage[];
  /** Settings that must not be repeated, and whether a stage has them already. */
  readonly singleUse: Map<Setting, "free" | "taken">;
  coverageOff: boolean;
}

/** The state of the shell that would run one script. */
interface Shell {
  readonly script: string;
  settings: readonly Setting[];
  folder: string | undefined;
  exitOnError: boolean;
}

/** Stage indices. With only `&&` and `;`, a piece of script succeeds exactly when some set of stages all pass. */
type Passed = readonly number[];

/** What lies between two `&&`: one command, or several that `||` joins. */
interface Unit {
  readonly nodes: readonly PipelineNode[];
  readonly text: string;
  readonly isLast: boolean;
}

function planCall(plan: Plan, call: Call, settings: readonly Setting[], needs: Passed): Passed {
  let passed = needs;
  for (const source of plan.survey.sources(call)) {
    const shell: Shell = { script: source.script, settings, folder: ".", exitOnError: false };
    passed = mustSplit(plan, plan.survey.ofSource(source))
      ? planSource(plan, source, shell, passed)
      : addStep(plan, shell, source.text, passed);
  }
  return passed;
}

function mustSplit(plan: Plan, findings: ReadonlySet<Finding>): boolean {
  return findings.has("runner") || (plan.coverageOff && findings.has("coverage-report"));
}

function planSource(plan: Plan, { script, text }: ScriptSource, shell: Shell, needs: Passed): Passed {
  const tree = parse(text);
  const [error] = tree.errors ?? [];
  const hazard = error === undefined ? scriptHazard(tree) : `a syntax error (${error.message})`;
  if (hazard !== undefined) throw notUnderstood(script, hazard, text);
  let passed = needs;
  for (const statement of tree.commands) {
    if (!shell.exitOnError) passed = needs;
    const isLast = statement === tree.commands.at(-1);
    for (const unit of unitsOf(statement, text, isLast)) {
      const before = shell.settings;
      passed = planUnit(plan, shell, unit, passed);
      // In `a && cd b; c`, the folder of `c` depends on how `a` ends.
      if (shell.settings !== before && !isLast && !shell.exitOnError && passed.length > needs.length) {
        throw notUnderstood(script, `\`${unit.text}\`, which holds only if an earlier command passes`, text);
      }
    }
  }
  return passed;
}

function unitsOf({ command }: Statement, source: string, isLastStatement: boolean): Unit[] {
  const nodes = command.type === "AndOr" ? command.commands : [command];
  // The operators bind from the left, so `a && b || c && d` is `{ a && b || c; } && d`.
  const joined = command.type === "AndOr" ? command.operators.lastIndexOf("||") + 2 : 1;
  const groups = [nodes.slice(0, joined), ...nodes.slice(joined).map((node) => [node])];
  return groups.map((group, index) => ({
    nodes: group,
    text: source.slice(group[0]?.pos, group.at(-1)?.end),
    isLast: isLastStatement && index === groups.length - 1,
  }));
}

function planUnit(plan: Plan, shell: Shell, unit: Unit, needs: Passed): Passed {
  const only = unit.nodes.length === 1 ? withoutTime(unit.nodes[0]) : undefined;
  const findings = new Set(unit.nodes.flatMap((node) => [...plan.survey.ofNode(node, shell.folder !== ".")]));
  if (only?.type === "Command") {
    if (only.name?.value === "exec" && !unit.isLast) throw notUnderstood(shell.script, "`exec`", unit.text);
    const passed = planCommand(plan, shell, only, unit.text, needs);
    if (passed !== undefined) return passed;
  }
  if (findings.has("runner")) throw notUnderstood(shell.script, only ? constructName(only) : "`||`", unit.text);
  if (plan.coverageOff && only !== undefined && startsWithReport(plan, only)) {
    plan.stages.push({ kind: "skipped", label: unit.text, why: "it reads the runner's coverage, which is off" });
    return needs;
  }
  const setting = only?.type === "Command" ? settingOf(only, unit.text) : undefined;
  if (only?.type === "Command" && setting !== undefined) {
    applySetting(plan, shell, only, setting);
    return needs;
  }
  const hazard = unit.isLast ? undefined : unit.nodes.map(stepHazard).find((found) => found !== undefined);
  if (hazard !== undefined) throw notUnderstood(shell.script, hazard, unit.text);
  return addStep(plan, shell, unit.text, needs);
}

function withoutTime(node: PipelineNode | undefined): PipelineNode | undefined {
  const isTimed = node?.type === "Pipeline" && node.prefixes.every(({ type }) => type === "Time");
  return isTimed && node.commands.length === 1 ? node.commands[0] : node;
}

/** Also true of `nyc report | coveralls`. */
function startsWithReport(plan: Plan, node: PipelineNode): boolean {
  const first = node.type === "Pipeline" ? node.commands[0] : node;
  return first?.type === "Command" && unwrap(first, plan.manifest).coverage === "reports";
}

function applySetting(plan: Plan, shell: Shell, command: Command, setting: Setting): void {
  if (!isRepeatable(command)) plan.singleUse.set(setting, "free");
  shell.settings = [...shell.settings, setting];
  shell.folder = folderAfter(command, shell.folder);
  if (command.name?.value !== "set") return;
  const flags = command.args.map(({ text }) => text).join(" ");
  for (const [, sign] of flags.matchAll(/(?:^| )([-+])(?:[a-z]*e|[a-z]*o errexit)/g)) shell.exitOnError = sign === "-";
}

/** Plans a runner, or a call that leads to one. Undefined for any other command. */
function planCommand(plan: Plan, shell: Shell, command: Command, text: string, needs: Passed): Passed | undefined {
  const { words, variables, coverage, obstacle } = unwrap(command, plan.manifest);
  const fanOut = shell.folder === "." ? plan.survey.fanOut(words) : undefined;
  if (fanOut !== undefined) {
    // A shell's options end with it. Any other setting that needs a shell would be computed in the wrong folder.
    const all = [...shell.settings, ...variables];
    const settings = all.filter(
      (setting) => setting.kind !== "cd" && !/^set(?: -[eux]+| -?o \w+| pipefail)+$/.test(setting.text),
    );
    const computed = settings.find(({ kind }) => kind !== "export");
    const cause = obstacle ?? (computed && `\`${computed.text}\`, which the packages would inherit`);
    if (cause !== undefined) throw notUnderstood(shell.script, cause, text);
    plan.coverageOff ||= coverage === "measures";
    return add(plan, shell, { kind: "fan-out", label: text, fanOut, settings }, needs);
  }
  const calls = callsOf(words, plan.manifest);
  if (calls === undefined) {
    if (coverage === "reports" || words.length === 0 || !plan.isRunner(words.map(({ value }) => value)))
      return undefined;
    if (obstacle !== undefined) throw notUnderstood(shell.script, obstacle, text);
    plan.coverageOff ||= coverage === "measures";
    const stage = { kind: "runner", label: text, settings: shell.settings, words, variables } as const;
    return add(plan, shell, { ...stage, ...(plan.coverageOff && { isMeasured: true }) }, needs);
  }
  if (shell.folder !== ".") return undefined;
  const called = calls.groups.flatMap((group) => group.calls);
  const missing = called.find(({ script }) => scriptText(plan.manifest, script) === undefined);
  if (missing !== undefined) throw missingScript(missing.script);
  if (!called.some((call) => mustSplit(plan, plan.survey.ofCall(call)))) return undefined;
  if (obstacle !== undefined) throw notUnderstood(shell.script, obstacle, text);
  plan.coverageOff ||= coverage === "measures";
  if (!isRepeatable(command)) {
    for (const variable of variables) if (variable.kind === "shell") plan.singleUse.set(variable, "free");
  }
  const first = plan.stages.length;
  const inner = { ...shell, settings: [...shell.settings, ...variables] };
  const passed = planCalls(plan, inner, calls, text, needs);
  // The arguments are expanded where they end up, which is only right if nothing changes on the way.
  const expands = words.slice(1).some(({ literal }) => !literal) && called.some(({ args }) => args !== "");
  const changes = (stage: Stage): boolean => stage.kind === "runner" && stage.settings.length > inner.settings.length;
  if (expands && plan.stages.slice(first).some(changes)) {
    throw notUnderstood(shell.script, "arguments that expand, for a script that changes its folder or variables", text);
  }
  return passed;
}

function planCalls(plan: Plan, shell: Shell, { groups, continueOnError }: Calls, text: string, needs: Passed): Passed {
  let passed = needs;
  const then = (next: (before: Passed) => Passed): void => {
    passed = continueOnError ? [...new Set([...passed, ...next(needs)])] : next(passed);
  };
  for (const { parallel, calls } of groups) {
    if (parallel && calls.length > 1) {
      if (calls.some((call) => plan.survey.ofCall(call).has("runner"))) {
        throw notUnderstood(shell.script, "scripts that run in parallel", text);
      }
      const tasks = calls.map(({ script, args }) => quote(args === "" ? script : `${script} -- ${args}`));
      then((before) => addStep(plan, shell, `run-p ${continueOnError ? "-c " : ""}${tasks.join(" ")}`, before));
      continue;
    }
    for (const call of calls) {
      const command = `npm run ${quote(call.script)}${call.args === "" ? "" : ` -- ${call.args}`}`;
      then((before) =>
        mustSplit(plan, plan.survey.ofCall(call))
          ? planCall(plan, call, shell.settings, before)
          : addStep(plan, shell, command, before),
      );
    }
  }
  return passed;
}

function addStep(plan: Plan, shell: Shell, text: string, needs: Passed): Passed {
  return add(plan, shell, { kind: "step", label: text, command: replay(shell.settings) + text }, needs);
}

type Placement = "script" | "always" | "fatal" | "needs";

function add(
  plan: Plan,
  { script, settings }: Shell,
  stage: Omit<StepStage, Placement> | Omit<RunnerStage, Placement> | Omit<FanOutStage, Placement>,
  needs: Passed,
): Passed {
  if (plan.stages.length >= MAX_STAGES) throw notUnderstood(script, `more than ${MAX_STAGES} stages`, stage.label);
  for (const setting of settings) {
    const use = plan.singleUse.get(setting);
    if (use === "taken") throw notUnderstood(script, "a computed value that several commands share", setting.text);
    if (use === "free") plan.singleUse.set(setting, "taken");
  }
  const previous = plan.stages.findLastIndex(({ kind }) => kind !== "skipped");
  const always = previous >= 0 && !needs.includes(previous);
  return [...needs, plan.stages.push({ ...stage, script, always, fatal: true, needs }) - 1];
}

function missingScript(name: string): Error {
  return refusal("no-script", `package.json has no script "${name}".`);
}
