// The user's wish to stop, as an `AbortSignal` would carry it if loading that class cost the client nothing.

export class Interruption {
  readonly #listeners: Set<() => void> = new Set();
  #hasCome: boolean = false;

  get hasCome(): boolean {
    return this.#hasCome;
  }

  raise(): void {
    this.#hasCome = true;
    for (const listener of this.#listeners) listener();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** Unwinds a command once its work has ended. It reaches the user as exit status 130. */
export class Interrupted extends Error {}
