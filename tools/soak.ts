// Leaves a daemon under a watch for thousands of edits, and checks its answers, its memory and what it leaves behind.

import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { fs, path } from "zx";
import { median } from "./benchmark/figures.ts";
import { Refusal, runBenchmark, wholeNumber } from "./benchmark/options.ts";
import { Play } from "./soak/play.ts";
import { activityOf, leftBehind, memoryBytes, treeOf } from "./soak/processes.ts";
import { Subject } from "./soak/subject.ts";

const USAGE = "npm run soak -- [--edits N] [--kill-until N] [--idle SECONDS] [--seed N] [--cli FILE]";
const MARK_EVERY = 200;
/** A mark is the median over this many edits, since a heap swells between collections and a spare may be starting. */
const SAMPLES = 21;
/** One daemon then lives from before the first mark to the last. A new one would hide a leak. */
const KILL_DAEMONS_UNTIL = 150;
const MAX_GROWTH = 0.2;
/** V8 shrinks a heap within this time of the last work. */
const SETTLE_MS = 45_000;

await runBenchmark(USAGE, async () => {
  const text = { type: "string" } as const;
  const { values } = parseArgs({ options: { edits: text, "kill-until": text, idle: text, seed: text, cli: text } });
  const edits = wholeNumber("--edits", values.edits, 1) ?? 2000;
  const killUntil = wholeNumber("--kill-until", values["kill-until"], 0) ?? KILL_DAEMONS_UNTIL;
  const idleSeconds = wholeNumber("--idle", values.idle, 1);
  const seed = wholeNumber("--seed", values.seed, 0) ?? 1;
  const cli = path.resolve(values.cli ?? path.join(import.meta.dirname, "../dist/client.cjs"));
  if (process.platform !== "linux") throw new Refusal("The soak reads /proc, so it needs Linux.");
  if (!fs.existsSync(cli)) throw new Refusal(`${cli} does not exist. Run npm run build, or correct --cli.`);

  const subject = new Subject(cli);
  const play = new Play(subject, seed);
  const { counts, faults, orphans } = play;
  try {
    const watchPid = await play.start();
    const marks = await playEdits(play, watchPid, edits, killUntil);
    const growth = (marks.at(-1) ?? 1) / (marks[0] ?? 1) - 1;
    if (marks.length > 1) console.log(`resident memory grew by ${(growth * 100).toFixed(1)}% after edit ${MARK_EVERY}`);
    if (growth > MAX_GROWTH) faults.push(`memory grew by more than ${MAX_GROWTH * 100}%`);
    if (idleSeconds) await measureIdle("under a watch", [play.daemonPid, watchPid], idleSeconds);
    await subject.stopWatch();
    if (idleSeconds) await measureIdle("with no client", [play.daemonPid], idleSeconds);
    orphans.push(...treeOf([play.daemonPid]));
  } finally {
    await subject.stopWatch();
    await subject.ask("daemon", "stop");
  }
  for (const { pid, words } of await leftBehind(orphans, subject.folder)) faults.push(`left behind: ${pid} ${words}`);
  for (const name of subject.scratchEntries()) faults.push(`left behind: scratch/${name}`);

  console.log(
    `seed ${seed}: ${edits} edits, ${counts.switches} of them branch switches; ` +
      `killed ${counts.daemonKills} daemons (the last at edit ${counts.lastDaemonKill}), ${counts.clientKills} clients and ${counts.childKills} of a daemon's children; ` +
      `${counts.answers} answers; ${counts.runs} runs of a test file; ${faults.length} faults`,
  );
  if (faults.length > 0)
    console.log([...faults, `The project and the daemon's log are in ${subject.folder}`].join("\n"));
  else fs.rmSync(subject.folder, { recursive: true });
  return faults.length === 0;
});

/** Gives the resident bytes of the whole process tree at each mark. */
async function playEdits(play: Play, watchPid: number, edits: number, killUntil: number): Promise<number[]> {
  const marks: number[] = [];
  const startMs = performance.now();
  let samples: (readonly [resident: number, own: number, daemon: number])[] = [];
  for (let number = 1; number <= edits; number += 1) {
    await play.edit(number, number <= killUntil);
    const mark = Math.min(Math.ceil(number / MARK_EVERY) * MARK_EVERY, edits);
    if (number <= mark - SAMPLES) continue;
    const tree = treeOf([play.daemonPid, watchPid]);
    const sum = (field: "Rss" | "Pss_Anon", only?: number): number =>
      tree.reduce((total, each) => total + ((only ?? each.pid) === each.pid ? memoryBytes(each, field) : 0), 0);
    samples.push([sum("Rss"), sum("Pss_Anon"), sum("Rss", play.daemonPid)]);
    if (number < mark) continue;
    const [resident = 0, own = 0, daemon = 0] = [0, 1, 2].map((at) => median(samples.map((each) => each[at] ?? 0)));
    samples = [];
    marks.push(resident);
    console.log(
      `edit ${number}: ${tree.length} processes, ${megabytes(resident)} resident, ${megabytes(own)} without mapped files; ` +
        `the daemon ${megabytes(daemon)}; ${play.faults.length} faults; ${Math.round((performance.now() - startMs) / 1000)} s`,
    );
  }
  return marks;
}

async function measureIdle(label: string, tops: readonly number[], seconds: number): Promise<void> {
  await pause(SETTLE_MS);
  const before = new Map(treeOf(tops).map((each) => [each.pid, activityOf(each)]));
  await pause(seconds * 1000);
  for (const each of treeOf(tops)) {
    const [first = { cpuMs: 0, wakeUps: 0 }, last] = [before.get(each.pid), activityOf(each)];
    const name = /[\w-]+\.c?js\b/.exec(each.words)?.[0] ?? each.words;
    const used = `${(last.cpuMs - first.cpuMs).toFixed(1)} ms of CPU, ${last.wakeUps - first.wakeUps} wake-ups`;
    console.log(`idle for ${seconds} s ${label}: ${name} ${used}`);
  }
}

function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(0)} MiB`;
}
