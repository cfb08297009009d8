// Opens the copy's runners, and gives a way to start their loader that reads the same in every copy.

import { delimiter } from "node:path";
import { pathToFileURL } from "node:url";
import { Failure } from "../../native/failure.ts";
import { defaultRunner } from "../../native/runners/index.ts";
import type { RunnerSuite } from "../../native/runners/runner.ts";
import { readPlan } from "../plan.ts";
import type { Launch } from "../setups.ts";
import { openAllSuites } from "../suite.ts";
import type { Workspace } from "../workspace.ts";
import type { Trial } from "./jobs.ts";

export interface Runners {
  readonly runners: readonly RunnerSuite[];
  /** The first suite's. */
  readonly launch: Launch;
}

/** The determinism test varies these on purpose. */
const LOCAL = /^(?:TZ|LANG|LANGUAGE|LC_\w+)$/;

export async function openRunners(workspace: Workspace, trial: Trial): Promise<Runners> {
  const { root } = workspace;
  const { node, nodeOptions } = trial;
  const given = Object.entries({ ...process.env, NODE_OPTIONS: nodeOptions });
  const environment = Object.fromEntries(
    given.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
  try {
    const suites = await openAllSuites({
      workspace,
      plan: readPlan(workspace, undefined),
      caller: { folder: root, environment, node },
      scope: { paths: [], runnerArguments: [] },
      signal: new AbortController().signal,
    });
    const [first] = suites;
    if (first) return { runners: suites.map(({ runner }) => runner), launch: placeless(first.setup.launch, trial) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
  const runner = await defaultRunner.open({
    root,
    words: defaultRunner.defaultWords,
    fromScript: false,
    runnerArguments: [],
    nodeOptions: [],
    folder: root,
    environment,
    callerNode: node,
  });
  const launch = { node: runner.node, host: runner.host, folder: root, environment: runner.environment };
  return { runners: [runner], launch: placeless(launch, trial) };
}

/** The variables go into the setup's digest, and that into keys, so none may tell one copy from another. */
function placeless(launch: Launch, { copy }: Trial): Launch {
  const { folder } = launch;
  const isPlaceless = (text: string): boolean => !text.includes(`${copy.place}/`);
  const rewritten = Object.entries(launch.environment).map(([name, value]): [string, string] => [
    name,
    name === "PATH"
      ? value.split(delimiter).filter(isPlaceless).join(delimiter)
      : value.replaceAll(`${pathToFileURL(folder).href}/`, "./").replaceAll(`${folder}/`, "./"),
  ]);
  const kept = rewritten.filter(([name, value]) => !LOCAL.test(name) && isPlaceless(value));
  return { ...launch, environment: Object.fromEntries(kept) };
}
