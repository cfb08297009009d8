// Gives one piece of the client's work the manners of a library: an `AbortSignal`, a listener and typed errors.

import type { Listeners } from "../connection.ts";
import { Interruption } from "../interruption.ts";
import { buildIdentity } from "../surroundings.ts";
import { DeverError, publicError } from "./error.ts";
import type { CallOptions } from "./options.ts";

/** An editor keeps this module for longer than an installation lasts. */
const loadedBuild: string = buildIdentity();

export async function call<T>(
  { signal, onEvent }: CallOptions,
  work: (listeners: Listeners) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const interruption = new Interruption();
  const reasons: unknown[] = [];
  const stop = (reason: unknown): void => {
    if (reasons.push(reason) === 1) interruption.raise();
  };
  const onAbort = (): void => stop(signal?.reason);
  const onProgress: Listeners["onProgress"] = (event) => {
    try {
      if (!interruption.hasCome) onEvent?.(event);
    } catch (error) {
      stop(error);
    }
  };
  signal?.addEventListener("abort", onAbort, { once: true });
  try {
    if (buildIdentity() !== loadedBuild) throw upgraded();
    const value = await work({ interruption, onProgress });
    if (reasons.length === 0) return value;
  } catch (error) {
    if (reasons.length === 0) throw publicError(error);
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
  throw reasons[0];
}

export function upgraded(): DeverError {
  return new DeverError("upgraded", "Dever has been upgraded since this process imported it. Start the process again.");
}
