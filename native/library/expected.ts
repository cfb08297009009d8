// Sets the diagnostics that a test expects against those that came.

import { isDeepStrictEqual } from "node:util";
import type { Diagnostic, Span } from "../../compiler-db/queries/diagnostic.ts";

export interface ExpectedDiagnostic {
  readonly id: string;
  /** All of them. Leaving them out expects none. */
  readonly args?: Diagnostic["args"];
  /** The fields that are given must be equal. `null` is for a diagnostic of no file. */
  readonly span: (Partial<Span> & Pick<Span, "line">) | null;
  readonly severity?: Diagnostic["severity"];
  readonly message?: string | RegExp;
}

/** Nothing if each expectation has a diagnostic of its own, and none is left over. The order does not count. */
export function mismatchOf(found: readonly Diagnostic[], expected: readonly ExpectedDiagnostic[]): string | undefined {
  const owners = new Map<Diagnostic, ExpectedDiagnostic>();
  // A loose expectation gives way to a strict one that fits only its diagnostic.
  const place = (wanted: ExpectedDiagnostic, tried: Set<Diagnostic>): boolean =>
    found.some((each) => {
      if (tried.has(each) || !fits(each, wanted)) return false;
      const owner = owners.get(each);
      tried.add(each);
      if (owner && !place(owner, tried)) return false;
      owners.set(each, wanted);
      return true;
    });
  const missing = expected.filter((wanted) => !place(wanted, new Set()));
  const lines = [
    ...missing.map((each) => `  missing:    ${textOf(each)}`),
    ...found.filter((each) => !owners.has(each)).map((each) => `  unexpected: ${textOf(each)}`),
  ];
  return lines.length === 0 ? undefined : ["The diagnostics are not the expected ones.", ...lines].join("\n");
}

function fits(
  found: Diagnostic,
  { id, args = {}, span, severity = found.severity, message }: ExpectedDiagnostic,
): boolean {
  return (
    found.id === id &&
    found.severity === severity &&
    isDeepStrictEqual(found.args, { ...args }) &&
    isDeepStrictEqual(found.span, span && { ...found.span, ...span }) &&
    (message instanceof RegExp ? found.message.search(message) >= 0 : found.message === (message ?? found.message))
  );
}

function textOf({ id, args = {}, span, message }: ExpectedDiagnostic): string {
  const given = Object.keys(args).length > 0 ? ` with ${JSON.stringify(args)}` : "";
  return `${id}${given} at ${JSON.stringify(span)}${message === undefined ? "" : `: ${message}`}`;
}
