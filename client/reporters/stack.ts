// Picks the frames of a problem's stack that are worth showing.

import type { Problem } from "../../daemon/protocol/reports.ts";
import { multiline } from "./text.ts";

/** A stack repeats the message before its frames, and the frames inside Node say nothing about the test. */
export function stackFrames({ message, stack = "" }: Problem): string[] {
  return multiline(stack.replace(message, ""))
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !/(\(|at (async )?)node:/.test(line));
}

/** Those that say more than the problem's place does. */
export function furtherFrames(problem: Problem): string[] {
  const frames = stackFrames(problem);
  const { place } = problem;
  return frames.length === 1 && place && frames[0]?.includes(`${place.path}:${place.line}:`) ? [] : frames;
}
