// Runs work side by side, in order, within a number of jobs and never two holders of one lock.

export interface Work {
  readonly locks: readonly string[];
  /** `slot` counts from 1. */
  readonly run: (slot: number) => Promise<void>;
}

/** Starts nothing more once `signal` aborts or some work has failed, and settles only when all that started has. */
export async function schedule(work: readonly Work[], jobs: number, signal: AbortSignal): Promise<void> {
  const waiting = [...work];
  const running = new Map<number, { readonly locks: readonly string[]; readonly done: Promise<void> }>();
  const errors: unknown[] = [];
  const isFree = ({ locks }: Work): boolean =>
    ![...running.values()].some((each) => each.locks.some((lock) => locks.includes(lock)));
  for (;;) {
    const next = running.size < jobs && !signal.aborted && errors.length === 0 ? waiting.findIndex(isFree) : -1;
    const [chosen] = next < 0 ? [] : waiting.splice(next, 1);
    if (chosen) {
      let slot = 1;
      while (running.has(slot)) slot += 1;
      const done = chosen.run(slot).catch((error: unknown) => void errors.push(error));
      running.set(slot, { locks: chosen.locks, done: done.then(() => void running.delete(slot)) });
    } else if (running.size > 0) await Promise.race([...running.values()].map(({ done }) => done));
    else break;
  }
  if (errors.length > 0) throw errors[0];
}
