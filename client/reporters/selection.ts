// The text of `affected` and `why`.

import type { AffectedReport, WhyReport } from "../../daemon/protocol/reports.ts";
import { columns, counted, durationText, inline, noticeLines, titleOf } from "./text.ts";

export function affectedLines({ tests, unaffected, notices }: AffectedReport): string[] {
  return [
    ...columns(tests.map((test) => [titleOf(test), inline(test.reason.message)])),
    ...(tests.length > 0 ? [""] : []),
    ...noticeLines(notices),
    `${counted(tests.length, "test")} affected; ${unaffected} unaffected`,
  ];
}

export function whyLines(report: WhyReport): string[] {
  return report.kind === "test" ? whyTestLines(report) : whySourceLines(report);
}

function whyTestLines({ path, affected, reasons, verdict }: Extract<WhyReport, { kind: "test" }>): string[] {
  const lines = [
    `${inline(path)} ${affected ? "will run" : "is unaffected"}`,
    ...reasons.map((reason) => `  ${inline(reason.message)}`),
  ];
  if (!verdict) return lines;
  const counts = Object.entries(verdict.counts).map(([sort, count]) => `${inline(sort)} ${count}`);
  return [
    ...lines,
    `${affected ? "nearest verdict" : "verdict"}: ${verdict.status} in ${durationText(verdict.durationMs)}, recorded ${verdict.recordedAt}`,
    ...(counts.length > 0 ? [`footprint: ${counts.join(", ")}`] : []),
    ...section(
      "not judged function by function",
      verdict.fallbacks.map((fallback) => `${fallback.path} (${fallback.precision}): ${fallback.cause}`),
    ),
  ];
}

function whySourceLines(report: Extract<WhyReport, { kind: "source" }>): string[] {
  const place = `${report.path}${report.line === undefined ? "" : `:${report.line}`}`;
  const users = [
    ...section("executed by", report.executes),
    ...section("only loaded by", report.loads),
    ...section("read or judged whole by", report.reads),
  ];
  return [
    inline(report.function === undefined ? place : `${place} is in ${report.function}`),
    ...(users.length > 0 ? users : ["no recorded test loads or reads it"]),
    ...section("no footprint yet", report.unknown),
  ];
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length > 0 ? [`${heading} (${items.length}):`, ...items.map((item) => `  ${inline(item)}`)] : [];
}
