// Runs one test file in the process that `node --test` would start for it.

import { describeEnding, type Ending, runGroup } from "../../process/group.ts";
import { forbidsTracing, tracedEnvironment } from "../../trace/records.ts";
import { Capture } from "../capture.ts";
import { placeIn } from "../place.ts";
import type { Outcome, Problem, RunOptions } from "../runner.ts";
import { FrameReader } from "./frames.ts";
import { Results } from "./results.ts";

export interface TestProcess {
  readonly root: string;
  readonly node: string;
  readonly flags: readonly string[];
  /** The test file, spelled as the runner passes it. */
  readonly file: string;
  readonly folder: string;
  readonly environment: Readonly<Record<string, string>>;
}

export async function runTestFile(test: TestProcess, options: RunOptions): Promise<Outcome> {
  const { trace, namePattern, timeoutMs, signal, reaper } = options;
  const { NODE_OPTIONS: nodeOptions } = test.environment;
  const traced =
    trace && !forbidsTracing([...test.flags, nodeOptions ?? ""]) ? tracedEnvironment(nodeOptions, trace) : {};
  const results = new Results(test.root);
  const [stdout, stderr] = [new Capture(), new Capture()];
  const frames = new FrameReader(
    (event) => results.add(event),
    (bytes) => stdout.add(bytes),
  );

  const startMs = performance.now();
  const ending = await runGroup({
    file: test.node,
    arguments: [...test.flags, ...(namePattern === undefined ? [] : [`--test-name-pattern=${namePattern}`]), test.file],
    folder: test.folder,
    environment: { ...test.environment, NODE_TEST_CONTEXT: "child-v8", ...traced },
    stdin: "pipe",
    timeoutMs,
    signal,
    reaper,
    onOutput: (stream, bytes) => (stream === "stdout" ? frames.add(bytes) : stderr.add(bytes)),
  });
  const durationMs = Math.round(performance.now() - startMs);
  frames.end();

  const status = statusOf(ending, results);
  const errors = stderr.text();
  const explained = ending.kind === "exit" && (status === "passed" || results.problems.length > 0);
  const problems = [
    ...results.problems,
    ...(explained ? [] : [problemOfFile(test.root, ending, results, errors, timeoutMs)]),
  ];
  return { status, cases: results.cases, problems, stdout: stdout.text(), stderr: errors, durationMs };
}

function statusOf(ending: Ending, results: Results): Outcome["status"] {
  if (ending.kind === "timeout" || results.timedOut) return "timeout";
  if (ending.kind === "signal") return "killed";
  return ending.status === 0 && !results.failed ? "passed" : "failed";
}

function problemOfFile(root: string, ending: Ending, results: Results, errors: string, timeoutMs: number): Problem {
  const how = ending.kind === "timeout" ? `timed out after ${timeoutMs} ms` : `ended early (${describeEnding(ending)})`;
  const thrown = /^\w*Error\b.*$/m.exec(errors)?.[0];
  const message = [`The test process ${how}.`, ...(thrown ? [thrown] : []), ...results.remarks].join("\n");
  const place = placeIn(root, errors) ?? placeIn(root, results.remarks.join("\n"));
  return { ...results.unfinished, message, ...(place ? { place } : {}) };
}
