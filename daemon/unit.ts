// Finds the test files of a suite that share state on purpose. They run together, and all of them if one must.

import { type Context, type Digest, digestOf } from "../compiler-db/engine/index.ts";
import type { SuiteListing } from "../compiler-db/queries/discovery.ts";
import type { RootPath } from "../compiler-db/queries/disk.ts";
import { verdicts } from "../compiler-db/queries/footprint.ts";
import type { Decision } from "../compiler-db/queries/selection.ts";
import { keyOf, type Target, targetsOf } from "./target.ts";

export interface Unit {
  /** In the runner's order, by `keyOf`. */
  readonly targets: ReadonlyMap<string, Target>;
  readonly digest: Digest;
  readonly why: string;
}

export interface Decided extends Target {
  readonly decision: Decision;
}

/** A file whose run has shown that it acts on the others, with the outcome's `unites`. */
export type Uniter = readonly [test: RootPath, how: string];

/** It is thrown where such a file has run apart. The suite must be opened again with it. */
export class MustUnite extends Error {
  readonly uniter: Uniter;

  constructor(uniter: Uniter) {
    super(uniter.join(" "));
    this.uniter = uniter;
  }
}

export const NOT_ISOLATED = 'dever.config.json has "isolate": false';

export interface UnitOptions {
  readonly isolate: boolean;
  readonly found: Uniter | undefined;
  readonly isWanted: (test: RootPath) => boolean;
}

/** A file that acts on the others belongs to the unit even where the command does not name it. */
export async function findUnit(
  context: Context,
  { sharing, tests: listed, projects }: Extract<SuiteListing, { kind: "files" }>,
  { isolate, found, isWanted }: UnitOptions,
): Promise<Unit | undefined> {
  const known = new Set(sharing && listed);
  const shared = sharing?.tests.filter((test) => known.has(test)) ?? [];
  const uniters = new Map<RootPath, string>(found && [found]);
  for (const test of sharing?.why === undefined ? shared : []) {
    const how = (await context.get(verdicts, test))[0]?.unites;
    if (how !== undefined) uniters.set(test, how);
  }
  const why = sharing?.why ?? (isolate ? [...uniters][0]?.join(" ") : NOT_ISOLATED);
  if (why === undefined || !shared.some(isWanted)) return undefined;
  const tests = shared.filter((test) => isWanted(test) || uniters.has(test));
  const members = targetsOf(tests, projects)
    .filter(({ project }) => project === undefined || sharing?.projects?.includes(project))
    .map((target) => [keyOf(target), target] as const);
  return { targets: new Map(members), digest: digestOf(members.map(([key]) => key)), why };
}

export function isInUnit(unit: Unit | undefined, target: Target): boolean {
  return unit?.targets.has(keyOf(target)) ?? false;
}

export function decideAsUnit(unit: Unit | undefined, decided: readonly Decided[]): readonly Decided[] {
  const cause = decided.find((each) => each.decision.kind === "run" && isInUnit(unit, each));
  if (!cause) return decided;
  const reason = { kind: "unit", path: cause.test, message: `it shares a process with ${cause.test}, which runs` };
  return decided.map(({ decision, ...target }) =>
    decision.kind === "reuse" && isInUnit(unit, target)
      ? { ...target, decision: { kind: "run", reason, reasons: [reason], standing: decision.standing, urgency: 0 } }
      : { ...target, decision },
  );
}
