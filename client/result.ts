// What a command has to say, in either form.

/** Only the form that was asked for is computed. Neither ends in a line break. */
export interface Result {
  readonly ok: boolean;
  /** The exit status where it is not `ok`. The default is 1. */
  readonly failureStatus?: 2;
  json(): string | Uint8Array;
  text(): string | Promise<string>;
}

export function success(fields: object, text: string): Result {
  return { ok: true, json: () => jsonText(true, fields), text: () => text };
}

export function jsonText(ok: boolean, fields: object): string {
  return JSON.stringify({ version: 1, ok, ...fields });
}
