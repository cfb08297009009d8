// Plays many random timelines against the engine: `tsx tools/timelines.ts [COUNT] [SEED]`.

import { randomInt } from "node:crypto";
import { playTimelines } from "../test/engine/timeline.ts";

const [count = 10_000, seed = randomInt(2 ** 31)] = process.argv.slice(2).map(Number);
if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed)) {
  console.error("Usage: tsx tools/timelines.ts [COUNT] [SEED]");
  process.exit(2);
}

console.log(`Playing ${count} timelines with seed ${seed}`);
const startedAtMs = performance.now();
await playTimelines(count, seed);
console.log(`All agree with the naive evaluator (${((performance.now() - startedAtMs) / 1000).toFixed(1)} s)`);
