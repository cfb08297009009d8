// The typed client's error.

import { CommandError } from "../command-error.ts";

/** A command could not do its job, where the command line exits with 2. A test that fails is a report, not an error. */
export class DeverError extends Error {
  override readonly name: string = "DeverError";
  /** The same as `error.id` under `--json`. */
  readonly id: string;

  constructor(id: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.id = id;
  }
}

export function publicError(error: unknown): DeverError {
  if (error instanceof DeverError) return error;
  if (error instanceof CommandError) return new DeverError(error.id, error.message);
  const message = error instanceof Error ? error.message : String(error);
  return new DeverError(error instanceof Error && "syscall" in error ? "system" : "internal", message, {
    cause: error,
  });
}
