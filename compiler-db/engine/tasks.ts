// Tracks who waits for whom, so that callers share work, abandoned work stops and cycles are found.

import { CycleError } from "./errors.ts";
import { addressOf, type DerivedSlot, type Memo } from "./slots.ts";

/** A caller's request, or the work on one slot. */
export class Task {
  readonly slot: DerivedSlot | undefined;
  readonly waiters = new Set<Task>();
  readonly awaited = new Set<Task>();
  readonly #onCancel: (reason: unknown) => void;
  #controller: AbortController | undefined;
  #end: { readonly reason: unknown } | undefined;

  constructor(slot: DerivedSlot | undefined, onCancel: (reason: unknown) => void) {
    this.slot = slot;
    this.#onCancel = onCancel;
  }

  get isCancelled(): boolean {
    return this.#end !== undefined;
  }

  // Made on demand, as most queries never look at it.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#end) this.#controller.abort(this.#end.reason);
    return this.#controller.signal;
  }

  throwIfCancelled(): void {
    if (this.#end) throw this.#end.reason;
  }

  markCancelled(reason: unknown): void {
    this.#end = { reason };
  }

  announceCancellation(): void {
    this.#onCancel(this.#end?.reason);
    this.#controller?.abort(this.#end?.reason);
  }
}

export class Tasks {
  readonly #live = new Set<Task>();
  readonly #shared = new Map<DerivedSlot, SharedWork>();
  readonly #work: (task: Task, slot: DerivedSlot) => Promise<Memo>;

  constructor(work: (task: Task, slot: DerivedSlot) => Promise<Memo>) {
    this.#work = work;
  }

  startRequest(onCancel: (reason: unknown) => void): Task {
    const task = new Task(undefined, onCancel);
    this.#live.add(task);
    return task;
  }

  isWorkingOn(slot: DerivedSlot): boolean {
    return this.#shared.has(slot);
  }

  /** Joins the work on a slot, and starts it if nobody has. Throws if that work already waits for `waiter`. */
  waitFor(waiter: Task, slot: DerivedSlot): Promise<Memo> {
    waiter.throwIfCancelled();
    const { task, result } = this.#shared.get(slot) ?? this.#start(slot);
    const path = findPath(task, waiter);
    if (path) throw new CycleError([...path, task].flatMap((step) => (step.slot ? [addressOf(step.slot)] : [])));
    task.waiters.add(waiter);
    waiter.awaited.add(task);
    return result;
  }

  /** Ends a task that has its answer, and cancels the work that only it waited for. */
  finish(task: Task): void {
    if (!this.#live.has(task)) return;
    const abandoned = this.#remove(task);
    if (abandoned.length > 0) this.cancel(abandoned, new DOMException("No caller waits for this query", "AbortError"));
  }

  cancel(tasks: Iterable<Task>, reason: unknown): void {
    const queue = new Set([...tasks].filter((task) => this.#live.has(task)));
    for (const task of queue) {
      task.markCancelled(reason);
      for (const abandoned of this.#remove(task)) queue.add(abandoned);
    }
    // Abort listeners may call the database, so they run only when the graph is consistent again.
    for (const task of queue) task.announceCancellation();
  }

  cancelAll(): void {
    if (this.#live.size > 0) this.cancel(this.#live, new DOMException("The revision has moved", "AbortError"));
  }

  /** Returns the tasks that this leaves without a waiter. */
  #remove(task: Task): Task[] {
    this.#live.delete(task);
    if (task.slot) this.#shared.delete(task.slot);
    for (const waiter of task.waiters) waiter.awaited.delete(task);
    const abandoned: Task[] = [];
    for (const other of task.awaited) {
      other.waiters.delete(task);
      if (other.waiters.size === 0) abandoned.push(other);
    }
    task.waiters.clear();
    task.awaited.clear();
    return abandoned;
  }

  #start(slot: DerivedSlot): SharedWork {
    let resolve: (memo: Memo) => void;
    let reject: (reason: unknown) => void;
    const result = new Promise<Memo>((onValue, onError) => {
      resolve = onValue;
      reject = onError;
    });
    const task = new Task(slot, (reason) => reject(reason));
    const run = async (): Promise<void> => {
      try {
        task.throwIfCancelled();
        resolve(await this.#work(task, slot));
      } catch (error) {
        reject(error);
      }
      this.finish(task);
    };
    // Starting from the microtask queue keeps the stack flat, however deep the chain of queries is.
    void Promise.resolve().then(run);
    this.#live.add(task);
    this.#shared.set(slot, { task, result });
    return { task, result };
  }
}

interface SharedWork {
  readonly task: Task;
  readonly result: Promise<Memo>;
}

// Searches from both ends in step and stops when either runs out. One direction alone takes quadratic time on a
// chain whose links are all requested at once.
function findPath(from: Task, to: Task): Task[] | undefined {
  if (from === to) return [from];
  if (from.awaited.size === 0 || to.waiters.size === 0) return undefined;
  const down = search(from, to, "awaited");
  const up = search(to, from, "waiters");
  for (;;) {
    const below = down.next();
    if (below.done) return below.value?.reverse();
    const above = up.next();
    if (above.done) return above.value;
  }
}

/** Yields once for each edge, and returns the path from `goal` back to `start`. */
function* search(start: Task, goal: Task, edges: "awaited" | "waiters"): Generator<void, Task[] | undefined> {
  const cameFrom = new Map<Task, Task | undefined>([[start, undefined]]);
  for (const task of cameFrom.keys()) {
    for (const next of task[edges]) {
      if (!cameFrom.has(next)) cameFrom.set(next, task);
      if (next === goal) {
        const path: Task[] = [];
        for (let step: Task | undefined = goal; step; step = cameFrom.get(step)) path.push(step);
        return path;
      }
      yield;
    }
  }
  return undefined;
}
