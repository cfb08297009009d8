// Lets a runner say what its own uses of the disk are for. Anyone else's count in full, unless it claims them.

import type { Sorter } from "../api.ts";
import { outsideCaller } from "./patch.ts";

export const IGNORED = "\0";

const rounds = new Map<string, number>();
let ownCode: RegExp | undefined;
let sorter: Sorter | undefined;
let disowns: ((caller: string) => boolean) | undefined;
let claimed: { readonly code: RegExp; readonly sort: (path: string) => string | undefined } | undefined;
let forced: { readonly topic: string | undefined } | undefined;

export function setRunnersCode(pattern: string): void {
  ownCode = new RegExp(pattern);
}

export function isRunnersCode(file: string): boolean {
  return ownCode?.test(file) === true;
}

export function sortWith(given: Sorter, givenDisowns?: (caller: string) => boolean): void {
  disowns = givenDisowns;
  sorter = given;
}

export function claim(code: RegExp, sort: (path: string) => string | undefined): void {
  claimed = { code, sort };
}

export function topicOf(path: string): string | undefined {
  if (forced) return forced.topic;
  const taken = claimed?.code.test(outsideCaller()) ? claimed.sort(path) : undefined;
  if (taken !== undefined) return taken;
  const topic = sorter?.(path);
  if (topic === undefined) return undefined;
  const caller = outsideCaller();
  if (disowns?.(caller)) return undefined;
  // With no caller it is a later step of Node's own, such as `realpath` takes, in a call that was sorted before.
  return isRunnersCode(caller) || (caller === "" && topic !== null) ? (topic ?? IGNORED) : undefined;
}

export function withTopic<T>(topic: string | undefined, action: () => T): T {
  const outer = forced;
  forced = { topic };
  try {
    return action();
  } finally {
    forced = outer;
  }
}

export function roundOf(topic: string): number {
  return rounds.get(topic) ?? 0;
}

export function renew(topic: string): void {
  rounds.set(topic, roundOf(topic) + 1);
}
