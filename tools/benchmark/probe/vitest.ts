// Adds a reporter to Vitest's command. It reads the same tasks as Vitest's JSON report, which a hang would lose.

import { join } from "node:path";
import { hideProbe, type PlainCase, ProbeLog, type ProbeSettings, reporterKey } from "./log.ts";

interface Task {
  readonly name: string;
  readonly mode: string;
  readonly result?: { readonly state: string };
  readonly tasks?: readonly Task[];
}

interface TestModule {
  readonly moduleId: string;
  readonly task: Task;
}

const statuses: Readonly<Record<string, PlainCase["status"]>> = { pass: "passed", fail: "failed", todo: "todo" };

export function probeVitest(settings: ProbeSettings): void {
  const log = new ProbeLog(settings);
  class Reporter {
    onTestModuleQueued({ moduleId }: TestModule): void {
      log.start(moduleId);
    }

    onTestModuleEnd({ moduleId, task }: TestModule): void {
      const cases = casesIn(task, []);
      log.end(moduleId, task.result?.state !== "fail" && cases.every(({ status }) => status !== "failed"), cases);
    }

    onTestRunEnd(_: unknown, unhandled: readonly { readonly VITEST_TEST_PATH?: string }[]): void {
      for (const { VITEST_TEST_PATH: file } of unhandled) if (file !== undefined) log.end(file, false, []);
    }
  }
  Reflect.set(globalThis, Symbol.for(reporterKey), Reporter);
  process.argv.push(...wordsFor(settings, process.argv.splice(2)));
  hideProbe();
  log.followRunner("vitest");
}

function wordsFor({ root, reporter, jobs, only, selection }: ProbeSettings, given: readonly string[]): string[] {
  const has = (flag: RegExp): boolean => given.some((word) => flag.test(word));
  const rest = /^(run|watch|dev)$/.test(given[0] ?? "") ? given.slice(1) : given;
  return [
    ...(selection?.kind === "related" ? ["related", join(root, selection.path)] : ["run"]),
    ...(only ?? []).map((path) => join(root, path)),
    ...rest,
    ...(selection?.kind === "changed" ? [`--changed=${selection.since}`] : []),
    ...(selection?.kind === "related" && !has(/^--run$/) ? ["--run"] : []),
    ...((only ?? selection) && !has(/^--pass-?with/i) ? ["--passWithNoTests"] : []),
    ...(jobs === undefined || has(/^--max-?workers/i) ? [] : [`--maxWorkers=${jobs}`]),
    ...(has(/^--reporter/) ? [] : ["--reporter=default"]),
    `--reporter=${reporter}`,
  ];
}

function casesIn({ tasks = [] }: Task, titles: readonly string[]): PlainCase[] {
  return tasks.flatMap((task) => {
    const path = [...titles, task.name];
    if (task.tasks) return casesIn(task, path);
    const status = task.mode === "todo" ? "todo" : (statuses[task.result?.state ?? ""] ?? "skipped");
    return { name: path.join(" > "), status };
  });
}
