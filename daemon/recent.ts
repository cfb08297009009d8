// A map that keeps only its most recently used entries.

export class Recent<Key, Value> {
  readonly #entries = new Map<Key, Value>();
  readonly #limit: number;
  readonly #onDrop: ((value: Value) => void) | undefined;

  constructor(limit: number, onDrop?: (value: Value) => void) {
    this.#limit = limit;
    this.#onDrop = onDrop;
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key);
  }

  obtain(key: Key, make: () => Value): Value {
    const value = this.#entries.get(key) ?? make();
    this.#entries.delete(key);
    this.#entries.set(key, value);
    for (const [oldest, dropped] of this.#entries) {
      if (this.#entries.size <= this.#limit) break;
      this.#entries.delete(oldest);
      this.#onDrop?.(dropped);
    }
    return value;
  }

  values(): Value[] {
    return [...this.#entries.values()];
  }
}
