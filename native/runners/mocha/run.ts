// Runs test files in a process of their own.

import { entryPath } from "../../process/entry.ts";
import { Capture } from "../capture.ts";
import { withoutOwnFrames } from "../place.ts";
import type { Outcome } from "../runner.ts";
import { type ProcessOptions, runTestProcess, type TestLaunch } from "../test-process.ts";
import { JOB_VARIABLE, type TestJob } from "./messages.ts";
import { Results } from "./results.ts";

export interface MochaProcess extends TestLaunch {
  readonly root: string;
  /** The suite's test files, absolute. */
  readonly others: ReadonlySet<string>;
  readonly job: TestJob;
  /** Absolute, in the order in which they load. */
  readonly tests: readonly string[];
}

export async function runTestFiles(given: MochaProcess, options: ProcessOptions): Promise<Outcome[]> {
  const { job, tests } = given;
  const results = new Results({ ...given, parallel: job.parallel });
  const output = { stdout: new Capture(), stderr: new Capture() };
  const startMs = performance.now();
  const ending = await runTestProcess(
    {
      ...given,
      words: [entryPath("mocha-test.cjs"), ...tests],
      variables: {
        ...(job.parallel && { MOCHA_WORKER_ID: String(job.slot - 1) }),
        [JOB_VARIABLE]: JSON.stringify(job),
      },
      onOutput: (stream, bytes) => output[stream].add(bytes),
      onLine: (line) => results.add(line),
    },
    options,
  );
  const durationMs = Math.round((performance.now() - startMs) / tests.length);
  const [stdout, stderr] = [output.stdout.text(), withoutOwnFrames(output.stderr.text())];
  return tests.map((test) => ({ ...results.of(test, ending, stderr), stdout, stderr, durationMs }));
}
