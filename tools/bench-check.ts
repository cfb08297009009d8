// Measures `check` on a copy of a project, side by side with the `tsc` that it has installed.

import { parseArgs } from "node:util";
import { fs, path } from "zx";
import { ask } from "./benchmark/client.ts";
import { formatTable, formatTime, median } from "./benchmark/figures.ts";
import { lineEditOf, withLine } from "./benchmark/line-edit.ts";
import { Refusal, runBenchmark, subjectOf, wholeNumber } from "./benchmark/options.ts";
import { Sandbox } from "./benchmark/sandbox.ts";

type Timing = () => Promise<{ readonly durationMs: number }>;

const WARM_SAMPLES = 40;

await runBenchmark(
  "npm run bench:check -- FOLDER --edit FILE:LINE [--insert TEXT] [--samples N] [--cli PATH]",
  async () => {
    const text = { type: "string" } as const;
    const options = { edit: text, insert: text, samples: text, cli: text };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (values.edit === undefined) throw new Refusal("Give --edit, with a line inside a function.");
    const samples = wholeNumber("--samples", values.samples, 1) ?? 5;
    const subject = subjectOf(positionals, values);
    const edit = lineEditOf(subject.folder, values.edit, values.insert);
    const program = "node_modules/typescript/bin/tsc";
    if (!fs.existsSync(path.join(subject.folder, program)))
      throw new Refusal("The project has no TypeScript of its own.");
    const sandbox = new Sandbox(subject);
    const check: Timing = () => ask(sandbox, "check");
    const tsc: Timing = () => sandbox.run(process.execPath, [program, "--noEmit"]);
    const state = ["--incremental", "--tsBuildInfoFile", path.join(sandbox.scratch, "tsbuildinfo")];
    const incremental: Timing = () => sandbox.run(process.execPath, [program, "--noEmit", ...state]);

    const first = await compare(samples, check, tsc, async () => {
      await ask(sandbox, "daemon", ["stop"]);
      fs.removeSync(sandbox.cacheFolder);
    });
    await incremental();
    const unchanged = await compare(WARM_SAMPLES, check, () => sandbox.run(process.execPath, ["-e", "0"]));
    const original = sandbox.read(edit.path);
    const edited = await compare(samples, check, incremental, async (sample) =>
      fs.writeFileSync(path.join(sandbox.root, edit.path), withLine(original, edit, sample)),
    );
    console.log(
      formatTable([
        ["First check, beside a clean tsc", first],
        ["Nothing changed, beside node -e 0", unchanged],
        ["An edit, beside tsc --incremental", edited],
      ]),
    );
    return true;
  },
);

/** The other goes first, so that no work which the daemon does after an answer can slow it. */
async function compare(
  count: number,
  dever: Timing,
  other: Timing,
  before?: (sample: number) => Promise<void>,
): Promise<string> {
  const [own, others]: [number[], number[]] = [[], []];
  for (let sample = 0; sample < count; sample += 1) {
    await before?.(sample);
    others.push((await other()).durationMs);
    own.push((await dever()).durationMs);
  }
  const ratio = median(own) / median(others);
  return `${formatTime(median(own))} against ${formatTime(median(others))}: ${ratio.toFixed(2)} times as long, or ${(1 / ratio).toFixed(1)} times as fast`;
}
