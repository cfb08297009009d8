// Checks the engine against a naive evaluator on seeded random timelines.

import { test } from "node:test";
import { playTimelines } from "./timeline.ts";

void test("random timelines give the naive answers and execute only what changed", () => playTimelines(150, 1));
