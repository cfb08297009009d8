// What a command has to say, and its JSON form.

export interface Result {
  readonly document: { readonly ok: boolean; readonly [field: string]: unknown };
  /** For people, without the last line break. */
  readonly text: string;
}

export function jsonText(document: Result["document"]): string {
  // A replacer runs for every value, so only a query's value, which can be anything, pays for one.
  return JSON.stringify({ version: 1, ...document }, "value" in document ? widenJson : undefined);
}

export function widenJson(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? value.toString() : value;
}
