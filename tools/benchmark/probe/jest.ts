// Adds a reporter to Jest's command. It reads the same results as `--json`, which a hang would lose.

import { join } from "node:path";
import { hideProbe, type PlainCase, ProbeLog, type ProbeSettings, reporterKey } from "./log.ts";

interface Test {
  readonly path: string;
}

interface TestResult {
  readonly numFailingTests: number;
  readonly testExecError?: unknown;
  readonly testResults: readonly { readonly fullName: string; readonly status: string }[];
}

export function probeJest(settings: ProbeSettings): void {
  const log = new ProbeLog(settings);
  class Reporter {
    onTestFileStart({ path }: Test): void {
      log.start(path);
    }

    onTestFileResult({ path }: Test, { numFailingTests, testExecError, testResults }: TestResult): void {
      const cases = testResults.map(({ fullName, status }): PlainCase => ({
        name: fullName,
        status: status === "passed" || status === "failed" || status === "todo" ? status : "skipped",
      }));
      log.end(path, numFailingTests === 0 && !testExecError, cases);
    }
  }
  Reflect.set(globalThis, Symbol.for(reporterKey), Reporter);
  process.argv.push(...wordsFor(settings, process.argv.splice(2)));
  hideProbe();
  log.followRunner("jest");
}

/** Paths go first, where no flag that takes a list can swallow them. */
function wordsFor({ root, reporter, jobs, only, selection }: ProbeSettings, given: readonly string[]): string[] {
  const has = (flag: RegExp): boolean => given.some((word) => flag.test(word));
  return [
    ...(selection?.kind === "related" ? [join(root, selection.path), "--findRelatedTests"] : []),
    ...(only ?? []).map((path) => `${join(root, path).replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}$`),
    ...given,
    ...(selection?.kind === "changed" ? [`--changedSince=${selection.since}`] : []),
    ...((only ?? selection) ? ["--passWithNoTests"] : []),
    ...(jobs === undefined || has(/^(-[iw]|--(run-?in-?band|max-?workers))/i) ? [] : [`--maxWorkers=${jobs}`]),
    ...(has(/^--reporters/) ? [] : ["--reporters=default"]),
    `--reporters=${reporter}`,
  ];
}
