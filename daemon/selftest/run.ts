// Runs the self-tests in child processes, on copies that it removes whatever happens.

import { mkdir, mkdtemp, readFile, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "../../native/failure.ts";
import { describeEnding, runGroup } from "../../native/process/group.ts";
import type { Reaper } from "../../native/process/reaper.ts";
import type { Caller, SelftestCommand } from "../protocol/requests.ts";
import { compareBuilds } from "./compare.ts";
import type { Answers, Finding, Job, Trial } from "./jobs.ts";

export interface SelftestOptions extends Omit<SelftestCommand, "name"> {
  readonly root: string;
  readonly scratchFolder: string;
  readonly caller: Caller;
  /** Node's arguments for a script that calls `performJob`. */
  readonly entry: readonly string[];
  readonly reaper: Reaper;
  readonly signal: AbortSignal;
}

export interface Outcome extends Finding {
  readonly name: "diff" | "determinism";
}

/** At one depth, so that a root-relative path to anything outside is the same from both. */
const HERE = { folder: "a", variables: { LC_ALL: "C", LANG: "C", TZ: "UTC" } };
const THERE = {
  folder: "another-copy",
  variables: { LC_ALL: "tr_TR.UTF-8", LANG: "tr_TR.UTF-8", TZ: "Asia/Kathmandu" },
};
type Side = typeof HERE;

const KEPT_OUTPUT_CHARACTERS = 4000;

export async function runSelftests(options: SelftestOptions): Promise<Outcome[]> {
  const folder = await mkdtemp(join(await realpath(options.scratchFolder), "selftest-"));
  try {
    return await runIn(folder, options);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function runIn(folder: string, options: SelftestOptions): Promise<Outcome[]> {
  const { root: original, only, seed, edits, caller } = options;
  const placeOf = (side: Side): string => join(folder, side.folder);
  const trialOf = (side: Side, name: string): Trial => ({
    copy: { place: placeOf(side), original },
    scratchFolder: join(folder, "state", `${name}-${side.folder}`),
    seed,
    node: caller.node,
    nodeOptions: caller.environment.NODE_OPTIONS,
  });
  const build = (side: Side): Promise<Answers["build"]> =>
    perform(folder, options, side, { kind: "build", trial: trialOf(side, "build"), order: side.folder });

  await mkdir(join(folder, "tmp"));
  const places = (only === "diff" ? [HERE] : [HERE, THERE]).map(placeOf);
  await perform(folder, options, HERE, { kind: "copy", original, places, without: folder });
  const outcomes: Outcome[] = [];
  // The builds come first, since the diff test edits its copy.
  if (only !== "diff") {
    const builds = [build(HERE), build(THERE)] as const;
    // Neither may still be writing when the folder is removed.
    await Promise.allSettled(builds);
    outcomes.push({ name: "determinism", ...compareBuilds(...(await Promise.all(builds))) });
  }
  if (only !== "determinism") {
    const job = { kind: "diff", trial: trialOf(HERE, "diff"), edits } as const;
    outcomes.unshift({ name: "diff", ...(await perform(folder, options, HERE, job)) });
  }
  return outcomes;
}

async function perform<Given extends Job>(
  folder: string,
  { entry, caller, reaper, signal }: SelftestOptions,
  side: Side,
  job: Given,
): Promise<Answers[Given["kind"]]> {
  const answerFile = join(folder, `${job.kind}-${side.folder}.json`);
  const {
    NODE_OPTIONS: _options,
    NODE_TEST_CONTEXT: _context,
    NODE_V8_COVERAGE: _coverage,
    ...inherited
  } = caller.environment;
  let output = "";
  const ending = await runGroup({
    file: process.execPath,
    arguments: [...entry, JSON.stringify(job), answerFile],
    folder,
    // A loader keeps its cache in the temporary folder, by paths that will never come again.
    environment: { ...inherited, ...side.variables, TMPDIR: join(folder, "tmp") },
    signal,
    reaper,
    stdin: "ignore",
    onOutput: (_, bytes) => void (output = (output + bytes.toString()).slice(-KEPT_OUTPUT_CHARACTERS)),
  });
  if (ending.kind !== "exit" || ending.status !== 0) {
    const remedy =
      "Unless the cause lies with the machine, such as a full disk, this is a bug in Dever: please report it.";
    throw new Failure(
      "selftest-failed",
      `The self-test's ${job.kind} process failed (${describeEnding(ending)}). ${remedy}\n${output.trim()}`,
    );
  }
  return JSON.parse(await readFile(answerFile, "utf8")) as Answers[Given["kind"]];
}
