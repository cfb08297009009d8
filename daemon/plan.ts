// Reads the configuration and the manifests, and plans the suites that a command covers.

import type { RootPath } from "../compiler-db/queries/disk.ts";
import { globMatcher } from "../compiler-db/queries/globs.ts";
import { Failure } from "../native/failure.ts";
import { toRootPath } from "../native/paths.ts";
import { scriptText } from "../native/script/index.ts";
import { type Config, parseConfig, type Suite, suitesOf } from "./config.ts";
import { dependenciesFirst } from "./monorepo/choose.ts";
import { type Package, Packages } from "./monorepo/packages.ts";
import { hasScript, planPackage, planSuite, type SuitePlan } from "./plan-suite.ts";
import type { Caller } from "./protocol/requests.ts";
import { Recent } from "./recent.ts";
import type { Workspace } from "./workspace.ts";

export { runnerFor, type SuitePlan } from "./plan-suite.ts";

export interface Plan {
  readonly config: Config;
  readonly suites: readonly SuitePlan[];
  /** The caller's package, where it has no script and the suites cover more than it. */
  readonly within?: RootPath;
  readonly notices: readonly string[];
}

const configs = new Recent<string | undefined, Config>(8);

/** Reads the disk itself, so that the script's words can be expanded while the database is refreshed. */
export function readPlan(workspace: Workspace, script: string | undefined, caller?: Caller): Plan {
  const packages = new Packages(workspace);
  const text = packages.text("dever.config.json");
  const config = configs.obtain(text, () => parseConfig(text));
  const suites = suitesOf(config, script);
  const home = caller && !caller.namesRoot ? packages.holding(toRootPath(workspace.root, caller.folder)) : undefined;
  if (!home) return { config, ...planAll(packages, suites) };

  const configured = suites.filter(({ folder }) => folder !== undefined && namesPackage(folder, home));
  const reason = "the command was given in this package";
  if (configured.length > 0)
    return { config, suites: configured.map((suite) => planPackage(home, suite, reason)), notices: [] };
  // The top-level `runner` and `include` describe the root's suite.
  const { exclude, nodeOptions } = config;
  const own = { runner: undefined, script: script ?? config.script, include: [], exclude, nodeOptions };
  const rootSaysNothing = config.suites.length === 0 && suites.every((suite) => isUndescribed(packages, suite));
  if (hasScript(home, own.script) || rootSaysNothing)
    return { config, suites: [planPackage(home, own, reason)], notices: [] };
  const { suites: planned } = planAll(packages, suites);
  const notice = `${home.folder} has no "${own.script}" script, so its tests are taken from the root's suites.`;
  return { config, suites: planned, within: home.folder, notices: [notice] };
}

/** Each suite, followed by those that it fans out to. */
export function allSuites(suites: readonly SuitePlan[]): SuitePlan[] {
  return suites.flatMap((suite) => [
    suite,
    ...suite.stages.flatMap((stage) => (stage.kind === "packages" ? allSuites(stage.suites) : [])),
  ]);
}

function planAll(packages: Packages, suites: readonly Suite[]): Pick<Plan, "suites" | "notices"> {
  const notices: string[] = [];
  const planned = suites.flatMap((suite): SuitePlan[] => {
    const { folder, script } = suite;
    if (folder !== undefined && folder !== ".") return planFolder(packages, suite, folder);
    const all = isUndescribed(packages, suite) ? packages.all() : [];
    const chosen = all.filter((each) => hasScript(each, script));
    if (chosen.length === 0) return [planSuite(packages, suite)];
    const others = all.filter((each) => !chosen.includes(each)).map((each) => each.folder);
    notices.push(
      `The root has no "${script}" script, so each package's runs. No test outside those packages does${others.length > 0 ? `, and these have no such script: ${others.join(", ")}` : ""}.`,
    );
    const ordered = packages.listing === "package.json" ? chosen : dependenciesFirst(chosen);
    return ordered.map((each) => planPackage(each, suite, `${packages.listing} lists it, and the root has no script`));
  });
  return { suites: planned, notices };
}

function planFolder(packages: Packages, suite: Suite, folder: string): SuitePlan[] {
  const reason = `dever.config.json names the folder "${folder}"`;
  if (packages.isFolder(folder)) return [planPackage(packages.at(folder), suite, reason)];
  const chosen = dependenciesFirst(packages.all()).filter(
    (each) =>
      namesPackage(folder, each) &&
      (suite.runner !== undefined || scriptText(each.manifest, suite.script) !== undefined),
  );
  if (chosen.length > 0) return chosen.map((each) => planPackage(each, suite, reason));
  throw new Failure(
    "invalid-config",
    `dever.config.json: "${folder}" in suites is no folder, and matches no package of the workspace that has a "${suite.script}" script. Correct it.`,
  );
}

function namesPackage(glob: string, { folder }: Package): boolean {
  return glob === folder || globMatcher([glob])(folder);
}

/** Neither the root's manifest nor the configuration says what to run. */
function isUndescribed(packages: Packages, { runner, include, script }: Suite): boolean {
  return runner === undefined && include.length === 0 && !hasScript(packages.at("."), script);
}
