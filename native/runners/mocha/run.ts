// Runs one test file in a process of its own.

import { entryPath } from "../../process/entry.ts";
import { type GroupOptions, runGroup } from "../../process/group.ts";
import { Capture } from "../capture.ts";
import { withoutOwnFrames } from "../place.ts";
import type { Outcome } from "../runner.ts";
import { JOB_VARIABLE, type TestJob } from "./messages.ts";
import { Results } from "./results.ts";

export interface TestProcess {
  readonly root: string;
  /** Absolute. */
  readonly test: string;
  /** The suite's test files, absolute too. */
  readonly others: ReadonlySet<string>;
  readonly job: TestJob;
  readonly flags: readonly string[];
  readonly group: Omit<GroupOptions, "arguments" | "stdin" | "onOutput">;
}

export async function runTestFile({ root, test, others, job, flags, group }: TestProcess): Promise<Outcome> {
  const results = new Results({ root, folder: group.folder, test, others, parallel: job.parallel });
  const output = { stdout: new Capture(), stderr: new Capture() };
  const startMs = performance.now();
  const ending = await runGroup({
    ...group,
    arguments: [...flags, entryPath("mocha-test.cjs"), test],
    environment: {
      ...group.environment,
      ...(job.parallel ? { MOCHA_WORKER_ID: String(job.slot - 1) } : {}),
      [JOB_VARIABLE]: JSON.stringify(job),
    },
    stdin: "pipe",
    onOutput: (stream, bytes) => output[stream].add(bytes),
    onLine: (line) => results.add(line),
  });
  const durationMs = Math.round(performance.now() - startMs);
  const stderr = withoutOwnFrames(output.stderr.text());
  return { ...results.finish(ending, stderr), stdout: output.stdout.text(), stderr, durationMs };
}
