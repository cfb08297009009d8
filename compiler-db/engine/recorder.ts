// Serves the reads of one execution or request, and records them in the order they were asked for.

import { encode, type Digest } from "./canonical.ts";
import type { Context, Definition } from "./definitions.ts";
import type { Runtime } from "./runtime.ts";
import { valueOf, type Dependency, type Slot } from "./slots.ts";
import type { Task } from "./tasks.ts";
import { verifyNow, type Failure } from "./verify.ts";

export interface Recording {
  readonly dependencies: readonly Dependency[];
  readonly diagnostics: readonly Uint8Array[];
  /** Whether a read failed or is still under way. */
  readonly isVolatile: boolean;
}

export class Recorder implements Context {
  readonly #runtime: Runtime;
  readonly #task: Task;
  readonly #failure: Failure | undefined;
  readonly #digests = new Map<Slot, Digest | undefined>();
  readonly #diagnostics: Uint8Array[] = [];
  #sawFailure = false;
  #isClosed = false;

  constructor(runtime: Runtime, task: Task, failure?: Failure) {
    this.#runtime = runtime;
    this.#task = task;
    this.#failure = failure;
  }

  get signal(): AbortSignal {
    return this.#task.signal;
  }

  readonly get = <K, V>(definition: Definition<K, V>, key: K): Promise<V> => {
    let result: Promise<unknown>;
    try {
      this.#task.throwIfCancelled();
      if (this.#isClosed) throw new Error(`${definition.name} was read through a context whose work has ended`);
      result = this.#fetch(this.#runtime.slots.at(definition, key));
    } catch (error) {
      result = this.#watch(Promise.reject(error));
    }
    return result as Promise<V>;
  };

  readonly report = (diagnostic: unknown): void => {
    if (!this.#isClosed) this.#diagnostics.push(encode(diagnostic));
  };

  digestRead(slot: Slot): Digest | undefined {
    return this.#digests.get(slot);
  }

  close(): Recording {
    this.#isClosed = true;
    const dependencies: Dependency[] = [];
    for (const [slot, digest] of this.#digests) if (digest !== undefined) dependencies.push({ slot, digest });
    const isVolatile = this.#sawFailure || dependencies.length < this.#digests.size;
    return { dependencies, diagnostics: this.#diagnostics, isVolatile };
  }

  #fetch(slot: Slot): Promise<unknown> {
    if (slot.kind === "input") {
      const { value, digest } = this.#runtime.readInput(slot);
      this.#digests.set(slot, digest);
      return Promise.resolve(value);
    }
    if (this.#failure?.slot === slot) throw this.#failure.error;
    const verified = verifyNow(this.#runtime, slot);
    this.#digests.set(slot, verified?.digest);
    if (verified) return Promise.resolve(valueOf(verified));
    return this.#watch(
      this.#runtime.tasks.waitFor(this.#task, slot).then((memo) => {
        this.#digests.set(slot, memo.digest);
        return valueOf(memo);
      }),
    );
  }

  // The handler also keeps a read that the query has not awaited yet from ending the process when it is cancelled.
  #watch(result: Promise<unknown>): Promise<unknown> {
    result.catch(() => {
      this.#sawFailure = true;
    });
    return result;
  }
}
