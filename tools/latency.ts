// Times the way from a save to its verdict under `watch`, beside another watcher or one plain run.

import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { fs, path } from "zx";
import { clientWords } from "./benchmark/client.ts";
import { formatTable, formatTime, median } from "./benchmark/figures.ts";
import { type LineEdit, lineEditOf, withLine } from "./benchmark/line-edit.ts";
import { Refusal, runBenchmark, subjectFlags, subjectOf, wholeNumber } from "./benchmark/options.ts";
import { Sandbox } from "./benchmark/sandbox.ts";

interface Watcher {
  readonly words: readonly string[];
  /** What it prints when it has a verdict. */
  readonly answered: string;
  /** What it prints after that, once it waits again. */
  readonly rested?: string;
}

/** A person does not save again at once, and a watcher may use the time. */
const THINKING_MS = 1000;

await runBenchmark(
  "npm run latency -- FOLDER --edit FILE:LINE --against COMMAND [--until TEXT] [--insert TEXT] [--samples N] [--other-samples N] [--cli PATH] [--json]",
  main,
);

async function main(): Promise<boolean> {
  const text = { type: "string" } as const;
  const own = { edit: text, insert: text, against: text, until: text, samples: text, "other-samples": text };
  const { values, positionals } = parseArgs({ options: { ...subjectFlags, ...own }, allowPositionals: true });
  const { against, until } = values;
  if (values.edit === undefined || against === undefined) throw new Refusal("Give both --edit and --against.");
  const samples = wholeNumber("--samples", values.samples, 1) ?? 9;
  const otherSamples = wholeNumber("--other-samples", values["other-samples"], 1) ?? samples;
  const subject = subjectOf(positionals, values);
  const edit = lineEditOf(subject.folder, values.edit, values.insert);
  const sandbox = new Sandbox(subject);

  const words = [process.execPath, ...clientWords(sandbox, "watch", ["--json"])];
  const dever = { words, answered: '"kind":"round-end"', rested: '"kind":"idle"' };
  const deverMs = await timeWatcher(sandbox, dever, edit, samples);
  const other = ["sh", "-c", `exec ${against}`];
  const otherMs = await (until === undefined
    ? timeRuns(sandbox, other, otherSamples)
    : timeWatcher(sandbox, { words: other, answered: until }, edit, otherSamples));

  const ratio = median(deverMs) / median(otherMs);
  const row = (all: readonly number[]): string => `${formatTime(median(all))} (${all.map(formatTime).join(", ")})`;
  const table = formatTable([
    ["Dever", row(deverMs)],
    [against, row(otherMs)],
    ["Ratio", `${ratio.toFixed(3)}, or ${(1 / ratio).toFixed(1)} times as fast`],
  ]);
  console.log(values.json ? JSON.stringify({ version: 1, ok: true, ratio, deverMs, otherMs }) : table);
  return true;
}

async function timeRuns(
  sandbox: Sandbox,
  [program = "", ...rest]: readonly string[],
  count: number,
): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) {
    const { status, durationMs, stderr } = await sandbox.run(program, rest);
    if (status !== 0) throw new Refusal(`The plain run failed:\n${stderr}`);
    times.push(durationMs);
  }
  return times;
}

async function timeWatcher(sandbox: Sandbox, watcher: Watcher, edit: LineEdit, count: number): Promise<number[]> {
  const [program = "", ...rest] = watcher.words;
  const stop = new AbortController();
  let [output, wake] = ["", (): void => {}];
  const onOutput = (text: string): void => {
    output += text;
    wake();
  };
  const ended = sandbox.run(program, rest, { signal: stop.signal, onOutput });
  const sees = async (text: string): Promise<void> => {
    while (!output.includes(text)) {
      const early = await Promise.race([ended, new Promise<void>((resolve) => (wake = resolve))]);
      if (early) throw new Refusal(`${watcher.words.join(" ")} ended:\n${output.slice(-2000)}`);
    }
    output = output.slice(output.indexOf(text) + text.length);
  };

  const [file, original] = [path.join(sandbox.root, edit.path), sandbox.read(edit.path)];
  const times: number[] = [];
  await sees(watcher.answered);
  while (times.length < count) {
    await sees(watcher.rested ?? "");
    await pause(THINKING_MS);
    output = "";
    const savedAtMs = performance.now();
    fs.writeFileSync(file, withLine(original, edit, times.length + 1));
    await sees(watcher.answered);
    times.push(performance.now() - savedAtMs);
  }
  stop.abort();
  await ended;
  fs.writeFileSync(file, original);
  return times;
}
