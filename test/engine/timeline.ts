// Plays random edits, requests, cancellations and restarts, and compares answers and work with a naive evaluator.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import * as engine from "../../compiler-db/engine/index.ts";
import { CAUGHT, combine, evaluate, INPUT_COUNT, NODE_COUNT, nodeAt, programs } from "./program.ts";
import type { Outcome, Program, Reference, Trace } from "./program.ts";

/** Throws on the first timeline that goes wrong, with the seed and the timeline shrunk. */
export async function playTimelines(count: number, seed: number): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "dever-timelines-"));
  let played = 0;
  const property = fc.asyncProperty(programs, timelines, (program, steps) =>
    new Timeline(program, join(folder, "store.mdb"), `timeline ${(played += 1)}`).play(steps),
  );
  try {
    await fc.assert(property, { numRuns: count, seed, includeErrorInReport: true });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

interface Edit {
  readonly input: number;
  readonly value: number;
}

type Step =
  | { readonly kind: "edit"; readonly edit: Edit }
  | { readonly kind: "unannounced edit"; readonly edit: Edit }
  | { readonly kind: "request"; readonly references: readonly Reference[] }
  | { readonly kind: "cancel" | "resume"; readonly choice: number }
  | { readonly kind: "settle" | "forget" | "trim" }
  | { readonly kind: "restart" | "crash"; readonly edits: readonly Edit[] };

const edit = fc.record({ input: fc.nat(INPUT_COUNT - 1), value: fc.nat(3) });
const references = fc.array(fc.integer({ min: INPUT_COUNT, max: INPUT_COUNT + NODE_COUNT - 1 }), {
  minLength: 1,
  maxLength: 3,
});
const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 5, arbitrary: fc.record({ kind: fc.constant("edit"), edit }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant("unannounced edit"), edit }) },
  { weight: 8, arbitrary: fc.record({ kind: fc.constant("request"), references }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("cancel"), choice: fc.nat(9) }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant("resume"), choice: fc.nat(9) }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant("settle") }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom("forget", "trim") }) },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constantFrom("restart", "crash"), edits: fc.array(edit, { maxLength: 2 }) }),
  },
);
const timelines = fc.array(step, { minLength: 1, maxLength: 60, size: "max" });

// More could use up an executor's attempts, which is a failure that the evaluator does not predict.
const MAX_UNANNOUNCED_EDITS = 3;
const MAX_SETTLING_TURNS = 1000;

class Planned extends Error {}

const input = engine.defineInput<number, number>({ name: "input", durability: (key) => (key < 2 ? "high" : "low") });
const external = engine.defineExternal<Reference, number>({ name: "external" });

class Timeline {
  readonly #program: Program;
  readonly #file: string;
  readonly #version: string;
  readonly #query = engine.defineQuery<Reference, number>({
    name: "query",
    compute: (context, reference) => this.#compute(context, reference),
  });
  readonly #disk: number[] = Array.from({ length: INPUT_COUNT }, () => 0);
  /** The input values that the database was told or has read. */
  readonly #known = new Map<number, number>();
  /** The states of the inputs since the last step began. An answer must be right for one of them. */
  #states: number[][] = [];
  readonly #lastTraces = new Map<Reference, Trace>();
  readonly #requests = new Set<AbortController>();
  readonly #paused: (() => void)[] = [];
  readonly #problems: unknown[] = [];
  #unannouncedEdits = 0;
  #store: engine.Store;
  #database: engine.Database;

  constructor(program: Program, file: string, version: string) {
    this.#program = program;
    this.#file = file;
    this.#version = version;
    this.#store = engine.Store.open(file, { version });
    this.#database = this.#openDatabase();
  }

  async play(steps: readonly Step[]): Promise<void> {
    const everything = this.#program.map((_, index): Step => ({ kind: "request", references: [INPUT_COUNT + index] }));
    try {
      for (const next of [...steps, ...everything, { kind: "settle" } as const]) {
        this.#states = [];
        await this.#take(next);
        this.#states.push(this.#state());
        await nextTurn();
        if (this.#problems.length > 0) throw this.#problems[0];
        this.#checkMemos();
      }
    } finally {
      for (const request of this.#requests) request.abort();
      await this.#store.close();
    }
  }

  async #take(next: Step): Promise<void> {
    switch (next.kind) {
      case "edit":
        this.#disk[next.edit.input] = next.edit.value;
        this.#known.set(next.edit.input, next.edit.value);
        return this.#database.set(input, next.edit.input, next.edit.value);
      case "unannounced edit":
        if (this.#unannouncedEdits++ < MAX_UNANNOUNCED_EDITS) this.#disk[next.edit.input] = next.edit.value;
        return;
      case "request":
        return void this.#request(next.references).catch((problem: unknown) => this.#problems.push(problem));
      case "cancel":
        return [...this.#requests][next.choice % this.#requests.size]?.abort();
      case "resume":
        return this.#paused.splice(next.choice % this.#paused.length, 1)[0]?.();
      case "settle":
        return this.#settle();
      case "forget":
        this.#known.clear();
        return this.#database.forget();
      case "trim":
        return this.#database.trim(1);
      case "restart":
      case "crash":
        return this.#restart(next.kind, next.edits);
    }
  }

  async #settle(): Promise<void> {
    this.#states.push(this.#state());
    for (let turn = 0; this.#requests.size > 0; turn += 1) {
      assert.ok(turn < MAX_SETTLING_TURNS, "a request never ends");
      for (const resume of this.#paused.splice(0)) resume();
      await nextTurn();
    }
  }

  async #restart(kind: "restart" | "crash", edits: readonly Edit[]): Promise<void> {
    for (const request of this.#requests) request.abort();
    if (kind === "restart") this.#database.flush();
    else this.#lastTraces.clear();
    await this.#store.close();
    for (const change of edits) this.#disk[change.input] = change.value;
    this.#known.clear();
    this.#store = engine.Store.open(this.#file, { version: this.#version });
    this.#database = this.#openDatabase();
  }

  async #request(wanted: readonly Reference[]): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    this.#requests.add(controller);
    let answer: readonly Outcome[] | "fails";
    try {
      const body = (context: engine.Context): Promise<number[]> =>
        Promise.all(wanted.map((reference) => context.get(this.#definitionOf(reference), reference)));
      answer = await this.#database.read(body, { signal });
    } catch (error) {
      if (signal.aborted) return assert.equal(error, signal.reason);
      if (!(error instanceof Planned || error instanceof engine.CycleError)) throw error;
      answer = "fails";
    } finally {
      this.#requests.delete(controller);
    }
    assert.ok(!signal.aborted, "a cancelled request was answered");
    const expected = this.#states.map((state) => {
      const outcomes = wanted.map((reference) => evaluate(this.#program, state, reference).outcome);
      return outcomes.includes("fails") ? "fails" : outcomes;
    });
    if (!expected.some((outcomes) => isDeepStrictEqual(outcomes, answer))) assert.deepEqual(answer, expected.at(-1));
  }

  #openDatabase(): engine.Database {
    const database = new engine.Database({
      store: this.#store,
      definitions: [input, external, this.#query],
      bindings: [
        engine.provide(input, (key) => {
          const value = this.#disk[key] ?? NaN;
          this.#known.set(key, value);
          this.#states.push(this.#state());
          return value;
        }),
        engine.execute(external, async (reference, context) => {
          const reads: engine.Read[] = [];
          return { value: await this.#compute(context, reference, reads), reads };
        }),
      ],
    });
    database.subscribe(({ kind, key }) => {
      if (kind === "executed") this.#checkWasNeeded(key as Reference);
    });
    return database;
  }

  /** With `reads`, some inputs come straight from the disk, as they do for another process. */
  async #compute(context: engine.Context, reference: Reference, reads?: engine.Read[]): Promise<number> {
    const get = (other: Reference): Promise<number> => context.get(this.#definitionOf(other), other);
    const look = (other: Reference): Promise<number> => {
      const seen = this.#disk[other];
      if (!reads || seen === undefined) return get(other);
      reads.push(engine.read(input, other, seen));
      return Promise.resolve(seen);
    };
    const node = nodeAt(this.#program, reference);
    const values: number[] = [];
    for (const operation of node.operations) {
      if (operation.kind === "all") values.push(...(await Promise.all(operation.references.map(look))));
      else if (operation.kind === "try") values.push(await get(operation.reference).catch(() => CAUGHT));
      else if (operation.kind === "pause") await new Promise<void>((resume) => this.#paused.push(resume));
      else values.push(await look((await get(operation.on)) % 2 === 0 ? operation.even : operation.odd));
    }
    const outcome = combine(node, values);
    if (outcome === "fails") throw new Planned();
    return outcome;
  }

  #checkWasNeeded(reference: Reference): void {
    const { trace } = evaluate(this.#program, this.#state(), reference);
    const isVolatile = trace.some(([, outcome]) => outcome === "fails");
    if (!isVolatile && isDeepStrictEqual(trace, this.#lastTraces.get(reference))) {
      this.#problems.push(new Error(`Node ${reference} executed although nothing that it read had changed`));
    }
    this.#lastTraces.set(reference, trace);
  }

  #checkMemos(): void {
    for (const { key, digest } of this.#database.memos()) {
      const { outcome } = evaluate(this.#program, this.#state(), key as Reference);
      assert.equal(digest, engine.digestOf(outcome), `the memo of node ${String(key)} is wrong`);
    }
  }

  #state(): number[] {
    return this.#disk.map((value, key) => this.#known.get(key) ?? value);
  }

  #definitionOf(reference: Reference): engine.Definition<Reference, number> {
    if (reference < INPUT_COUNT) return input;
    return nodeAt(this.#program, reference).isExternal ? external : this.#query;
  }
}
