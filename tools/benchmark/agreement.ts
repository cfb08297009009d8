// Sets Dever's report beside the plain runner's: files, results and cases.

import type { TestReport } from "../../daemon/protocol/reports.ts";
import type { PlainRun } from "./plain.ts";
import type { PlainCase } from "./probe/log.ts";

interface File {
  readonly path: string;
  readonly cases?: readonly PlainCase[];
}

export function differencesBetween(dever: TestReport, plain: PlainRun): string[] {
  const isMocha = plain.runners.includes("mocha");
  const theirs = new Map(plain.files.map((file) => [file.path, file.status === "passed" ? "passed" : "failed"]));
  // Mocha says nothing of a file that has no case, or that another one required first. Cases are compared below.
  const listed = dever.files.filter(({ path, status }) => !isMocha || theirs.has(path) || status !== "passed");
  // A file has an entry for each of its projects, and fails if one does.
  const failedLast = listed.toSorted((a, b) => Number(a.status === "failed") - Number(b.status === "failed"));
  const ours = new Map(failedLast.map((file) => [file.path, file.status]));
  const files = [...new Set([...theirs.keys(), ...ours.keys()])]
    .filter((file) => ours.get(file) !== theirs.get(file))
    .map((file) => `${file}: ${ours.get(file) ?? "absent"} in Dever, ${theirs.get(file) ?? "absent"} plainly`);

  const withoutCases = new Set(plain.files.filter(({ cases }) => !cases).map(({ path }) => path));
  const comparable = plain.runners.length === 0 ? [] : dever.files.filter(({ path }) => !withoutCases.has(path));
  // Where one of Mocha's files requires another, the order of loading decides whose cases those are.
  const [ourCases, theirCases] = [countCases(comparable, !isMocha), countCases(plain.files, !isMocha)];
  const cases = [...new Set([...theirCases.keys(), ...ourCases.keys()])]
    .filter((key) => ourCases.get(key) !== theirCases.get(key))
    .map((key) => `${key}: ${ourCases.get(key) ?? 0} in Dever, ${theirCases.get(key) ?? 0} plainly`);
  const all = [...files, ...cases];
  return all.length > 0 || dever.ok === plain.ok ? all : ["the script's exit status differs"];
}

/** For a run with no differences. */
export function formatAgreement({ files }: PlainRun): string {
  const cases = files.flatMap((file) => file.cases ?? []);
  if (cases.length === 0) return `all ${files.length} files agree`;
  const counts = [...new Set(cases.map(({ status }) => status))]
    .toSorted()
    .map((status) => `${cases.filter((each) => each.status === status).length} ${status}`);
  return `all ${files.length} files and ${cases.length} cases agree (${counts.join(", ")})`;
}

function countCases(files: readonly File[], byFile: boolean): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { path, cases = [] } of files) {
    for (const { name, status } of cases) {
      const key = `${byFile ? `${path}: ` : ""}${JSON.stringify(name)} ${status}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return counts;
}
