// Diagnostics as a client gets them, and the report of `check` and `build`.

/** Counted from 1, in UTF-16 code units. The end is the place after the last character. */
export interface Span {
  readonly path: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export interface Diagnostic {
  /** Stable between releases. TypeScript's read `TS2322`. */
  readonly id: string;
  readonly severity: "error" | "warning" | "note";
  /** What the message is made from. TypeScript's API gives none. */
  readonly args: Readonly<Record<string, string | readonly string[]>>;
  readonly message: string;
  /** `null` where it is about a whole project. */
  readonly span: Span | null;
  readonly related: readonly { readonly message: string; readonly span: Span | null }[];
}

export interface CompileReport {
  readonly ok: boolean;
  /** By place. */
  readonly diagnostics: readonly Diagnostic[];
  readonly projects: readonly { readonly config: string; readonly typescript: string }[];
  /** The project's files that a compiler had to check for this answer. */
  readonly checked: readonly string[];
  /** Of a build. */
  readonly outputs?: {
    readonly written: readonly string[];
    readonly removed: readonly string[];
    readonly unchanged: number;
  };
  readonly notices: readonly string[];
}
