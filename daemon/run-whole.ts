// Runs a suite by its runner's own command, and takes the files' results from the report that the runner writes.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { toAbsolute, toRootPath } from "../native/paths.ts";
import { readJsonReport } from "../native/runners/json-report.ts";
import type { WholeRun } from "../native/runners/runner.ts";
import type { ExpandedRunner } from "../native/script/index.ts";
import type { FileResult } from "./protocol/reports.ts";
import { resultOf } from "./run-files.ts";
import { type OpenSuite, type Request, wantedPaths } from "./suite.ts";
import { entryOf } from "./target.ts";

export type WholeWishes = Omit<WholeRun, "tests" | "reportFile">;

const WHOLE = { kind: "whole", message: "the runner's own command ran it" } as const;

/** `runCommand` says whether the command passed. */
export async function runWhole(
  request: Request,
  suite: OpenSuite,
  wishes: WholeWishes,
  runCommand: (command: ExpandedRunner) => Promise<boolean>,
): Promise<{ readonly passed: boolean; readonly files: FileResult[] }> {
  const { workspace } = request;
  const { root } = workspace;
  const folder = workspace.newFolder();
  const reportFile = join(folder, "report.json");
  const isNarrowed = !suite.whole && wantedPaths(request).length > 0;
  const tests = isNarrowed ? suite.tests.map((test) => toAbsolute(root, test)) : undefined;
  try {
    const words = [...suite.runner.wholeWords({ ...wishes, tests, reportFile })];
    const passed = await runCommand({ ...suite.command, words });
    const text = existsSync(reportFile) ? readFileSync(reportFile, "utf8") : "";
    // A runner that is killed can leave half a report.
    if (!text.trimEnd().endsWith("}")) return { passed, files: passed ? passesOf(suite) : [] };
    const files = readJsonReport(root, text).map(([path, outcome]) =>
      resultOf({ test: toRootPath(root, path) }, WHOLE, outcome),
    );
    return { passed, files };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** For a command that has passed, and says nothing of single files. */
export function passesOf({ targets }: OpenSuite): FileResult[] {
  return targets.map((target) => ({
    ...entryOf(target),
    status: "passed",
    cached: false,
    reason: WHOLE,
    durationMs: 0,
    cases: [],
  }));
}
