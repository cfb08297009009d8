// Collects the observations of one run, and cuts them into parts that other runs will share.

import { posix } from "node:path";
import { type Context, type Digest, digestOf } from "../../compiler-db/engine/index.ts";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type {
  CallerSubject,
  DiskSubject,
  Fallback,
  ModulePart,
  Observation,
  Part,
} from "../../compiler-db/queries/footprint.ts";
import { stateOnDisk } from "../../compiler-db/queries/observation.ts";
import { packageOf } from "../../compiler-db/queries/reasons.ts";
import { toRootPath } from "../../native/paths.ts";
import { Recent } from "../recent.ts";

export interface Footprint {
  readonly parts: ReadonlyMap<Digest, Part>;
  readonly untracked: readonly string[];
  readonly fallbacks: readonly Fallback[];
  /** Inputs that changed during the run, so that their state now says nothing of what the run saw. */
  readonly moved: readonly RootPath[];
  readonly size: number;
}

const MAX_CAUSES = 10;

/** Most tests of a suite load the same packages, and the canonical encoding of those would be most of the work. */
const diskParts = new Recent<string, readonly [Digest, Part]>(500);

export class Draft {
  readonly root: string;
  readonly context: Context;
  readonly #disk = new Map<string, Map<string, Observation<DiskSubject>>>();
  readonly #caller = new Map<string, Observation<CallerSubject>>();
  readonly #modules: ModulePart[] = [];
  readonly #untracked = new Set<string>();
  readonly #fallbacks = new Map<RootPath, Fallback>();
  readonly #moved = new Set<RootPath>();
  #size = 0;

  constructor(root: string, context: Context) {
    this.root = root;
    this.context = context;
  }

  pathOf(absolute: string): RootPath {
    return toRootPath(this.root, absolute);
  }

  /** Observes the state that the database has now. The caller must make sure that the run saw the same. */
  async addPresent(subject: DiskSubject): Promise<void> {
    this.add(subject, await stateOnDisk(this.context, subject));
  }

  /** A subject that was seen in two states keeps both, and so never holds. */
  add(subject: DiskSubject, state: string): void {
    const place = subject.kind === "resolution" ? subject.trail.from : subject.kind === "declared" ? "." : subject.path;
    const installed = packageOf(place);
    const group =
      installed?.folder ?? (subject.kind === "resolution" || subject.kind === "format" ? place : posix.dirname(place));
    const observations = this.#disk.get(group) ?? new Map<string, Observation<DiskSubject>>();
    this.#disk.set(group, observations.set(`${JSON.stringify(subject)}${state}`, { subject, state }));
    if (subject.kind === "content" && !installed) this.#size += 1;
  }

  addOfCaller(subject: CallerSubject, state: string): void {
    this.#caller.set(JSON.stringify(subject), { subject, state });
  }

  addModule(module: ModulePart): void {
    this.#modules.push(module);
    this.#size += Math.max(module.executed.length, 1);
  }

  addFallback(fallback: Fallback): void {
    if (this.#fallbacks.get(fallback.path)?.precision !== "bytes") this.#fallbacks.set(fallback.path, fallback);
  }

  /** `cause` completes a sentence that starts with "it". */
  addUntracked(cause: string): void {
    this.#untracked.add(cause);
  }

  addMoved(path: RootPath): void {
    this.#moved.add(path);
    this.addUntracked(`used ${path}, which changed while it ran`);
  }

  finish(): Footprint {
    const disk = [...this.#disk.values()].map((each) =>
      diskParts.obtain([...each.keys()].join(), () => addressed({ kind: "disk", observations: sorted(each) })),
    );
    const caller: Part[] = this.#caller.size > 0 ? [{ kind: "caller", observations: sorted(this.#caller) }] : [];
    const modules = this.#modules.toSorted((a, b) => (a.path < b.path ? -1 : 1));
    return {
      parts: new Map([...modules.map(addressed), ...disk, ...caller.map(addressed)]),
      untracked: [...this.#untracked].slice(0, MAX_CAUSES),
      fallbacks: sorted(this.#fallbacks),
      moved: [...this.#moved],
      size: this.#size,
    };
  }
}

function addressed(part: Part): readonly [Digest, Part] {
  return [digestOf(part), part];
}

function sorted<Value>(map: ReadonlyMap<string, Value>): Value[] {
  return [...map].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, value]) => value);
}
