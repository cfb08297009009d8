// Makes a file's signature from its declarations, where those tell all that another file can learn of it.

import { digestOf } from "../../compiler-db/engine/canonical.ts";
import { DECLARATIONS } from "../../compiler-db/queries/types/dependencies.ts";
import type { Signature } from "../../compiler-db/queries/types/program.ts";
import type { Options, Result, SourceFile } from "./compiler.ts";

/** Two sources can give these same declarations, and differ for a file that imports them. */
const LOSSES: readonly RegExp[] = [
  // `object["name"]` reads a private member's type, which declarations leave out.
  /\bprivate\s/,
  /\/\*elided\*\//,
  // Whether a constant's literals widen.
  /\b(?:const|readonly) [^\s:]+: [^;{(<]*\|/,
  // Only an annotated function ends control flow or asserts.
  /(?:\):|=>) (?:never|asserts)\b/,
  // Whether these exist at run time.
  /\b(?:const enum|namespace|module) /,
];

export function signatureOf(file: SourceFile, options: Options, result: Result): Signature | null {
  const text = result.outputs.find(([path]) => DECLARATIONS.test(path))?.[1];
  if (text === undefined || result.unsteady || result.diagnostics.length > 0) return null;
  const code = text.replace(/\/\*\*[^]*?\*\//g, "");
  if (LOSSES.some((loss) => loss.test(code))) return null;
  if (options.removeComments && /\bany\b/.test(code)) return null;
  if (options.stripInternal && file.text.includes("@internal")) return null;
  // A type that is named by `import("…")` may have come through any import.
  const isNamed = (specifier: string): boolean => text.includes(specifier) || /[^ -~]|["'\\]/.test(specifier);
  const specifiers = /\bimport\(/.test(code) ? null : file.imports.map(({ specifier }) => specifier).filter(isNamed);
  return { digest: digestOf(text), specifiers };
}
