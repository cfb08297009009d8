// The daemon's pino log, bounded in size and free of the values of callers' variables.

import { appendFileSync, renameSync, statSync } from "node:fs";
import { type Logger, pino } from "pino";

/** At this size the file becomes `daemon.log.1`, so the two together stay near twice this. */
const fileLimitBytes: number = 1024 * 1024;
const textLimit: number = 8192;
/** Shorter values, such as `1` or `test`, occur in any text by chance. */
const shortestConcealed: number = 6;
const concealedLimit: number = 4096;

export class DaemonLog {
  readonly file: string;
  readonly logger: Logger;
  /** Each variable's name by its value, the most recently seen last. */
  readonly #concealed: Map<string, string> = new Map();

  constructor(file: string) {
    this.file = file;
    this.logger = pino(
      { base: { pid: process.pid }, serializers: { err: describeError } },
      { write: (line: string): void => this.#append(line) },
    );
  }

  /** Nothing logs a variable on purpose, but an error's message can quote one. It then reads `$NAME`. */
  conceal(environment: Readonly<Record<string, string>>): void {
    for (const [name, value] of Object.entries(environment)) {
      if (value.length < shortestConcealed) continue;
      this.#concealed.delete(value);
      this.#concealed.set(value, name);
    }
    for (const value of this.#concealed.keys()) {
      if (this.#concealed.size <= concealedLimit) break;
      this.#concealed.delete(value);
    }
  }

  #append(line: string): void {
    try {
      const entry: unknown = JSON.parse(line, (_key, value: unknown) =>
        typeof value === "string" ? this.#withoutValues(value).slice(0, textLimit) : value,
      );
      // No descriptor is kept, since private daemons write and rotate the same file.
      const size = statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
      if (size > fileLimitBytes) renameSync(this.file, `${this.file}.1`);
      appendFileSync(this.file, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
    } catch {
      // A full disk or a removed state folder must not fail a request.
    }
  }

  #withoutValues(text: string): string {
    // Longest first: replacing a value that is part of another would leave the rest of that one in view.
    const found = [...this.#concealed.keys()].filter((value) => text.includes(value));
    found.sort((left, right) => right.length - left.length);
    return found.reduce((rest, value) => rest.replaceAll(value, () => `$${this.#concealed.get(value)}`), text);
  }
}

/** Pino's own serializer copies every property, and a failed spawn has its arguments among them. */
function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause instanceof Error ? `\nCaused by ${error.cause.stack}` : "";
  return `${error.stack ?? error.message}${cause}`;
}
