// Gathers the questions that queries ask one by one into few requests.

interface Waiting<Item, Answer> {
  readonly item: Item;
  readonly signal: AbortSignal;
  readonly resolve: (answer: Answer) => void;
  readonly reject: (error: unknown) => void;
}

type Ask<Group, Item, Answer> = (
  group: Group,
  items: readonly Item[],
  signal: AbortSignal,
) => Promise<readonly Answer[]>;

export class Batches<Group, Item, Answer> {
  readonly #ask: Ask<Group, Item, Answer>;
  readonly #waiting = new Map<Group, Waiting<Item, Answer>[]>();

  constructor(ask: Ask<Group, Item, Answer>) {
    this.#ask = ask;
  }

  add(group: Group, item: Item, signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (!this.#waiting.has(group)) {
        this.#waiting.set(group, []);
        setImmediate(() => void this.#send(group));
      }
      this.#waiting.get(group)?.push({ item, signal, resolve, reject });
    });
  }

  /** The request is given up once nobody waits for any part of it. */
  async #send(group: Group): Promise<void> {
    const all = this.#waiting.get(group) ?? [];
    this.#waiting.delete(group);
    for (const { signal, reject } of all) if (signal.aborted) reject(signal.reason);
    const live = all.filter(({ signal }) => !signal.aborted);
    if (live.length === 0) return;
    const controller = new AbortController();
    let wanted = live.length;
    const leave = (): void => {
      wanted -= 1;
      if (wanted === 0) controller.abort(live[0]?.signal.reason);
    };
    for (const { signal } of live) signal.addEventListener("abort", () => leave(), { once: true });
    try {
      const items = live.map(({ item }) => item);
      for (const [at, answer] of (await this.#ask(group, items, controller.signal)).entries())
        live[at]?.resolve(answer);
    } catch (error) {
      for (const { reject } of live) reject(error);
    }
  }
}
