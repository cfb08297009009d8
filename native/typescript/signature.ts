// Makes a file's signature from its declarations, where those tell all that another file can learn of it.

import { digestOf } from "../../compiler-db/engine/canonical.ts";
import { DECLARATIONS } from "../../compiler-db/queries/types/dependencies.ts";
import type { Signature } from "../../compiler-db/queries/types/program.ts";
import type { Declared, Inferred, Options, SourceFile } from "./compiler.ts";

/** What the syntax trees of all compilers have in common. */
interface Declaration {
  readonly name?: { readonly text?: string };
  readonly type?: unknown;
  readonly initializer?: unknown;
  readonly members?: readonly Declaration[];
  readonly declarationList?: { readonly declarations: readonly Declaration[] };
}

const LITERAL_IN_UNION = /(?:["'\d]|true|false|\.\w+) \||\| (?:["'\d-]|true|false|\w+\.)/.source;

/** Two sources can give these same declarations, and differ for a file that imports them. */
const LOSSES: readonly RegExp[] = [
  // `object["name"]` reads a private member's type, which declarations leave out.
  /\bprivate\s/,
  // It stands for any `#name`, static or not, whose type may decide a type parameter's variance.
  /#private;/,
  /\/\*elided\*\//,
  // Whether a constant's literals widen.
  /\b(?:const|readonly) [^\s:]+: [^;{(<]*\|/,
  // Those of an inferred return type widen too, also inside a promise.
  new RegExp(String.raw`(?:(?:\):|=>|\b(?:const|readonly) [^\s:]+:) [^;]*|^\s*\}.*)(?:${LITERAL_IN_UNION})`, "m"),
  // Only an annotated function ends control flow or asserts.
  /(?:\):|=>) (?:never|asserts)\b/,
  // Whether these exist at run time.
  /\b(?:const enum|namespace|module) /,
];

export function signatureOf(file: SourceFile, options: Options, version: string, result: Declared): Signature | null {
  const text = result.outputs.find(([path]) => DECLARATIONS.test(path))?.[1];
  if (text === undefined || result.unsteady || result.diagnostics.length > 0) return null;
  const code = text.replace(/\/\*\*[^]*?\*\//g, "");
  if (LOSSES.some((loss) => loss.test(code))) return null;
  const marksElisions = !options.removeComments && !/^5\.[0-6]\./.test(version);
  if (!marksElisions && /\bany\b/.test(code)) return null;
  // An enum or a template in another file can use the value of `const MASK = 1 << 2`, which is declared as a number.
  const constants = code.match(/\bconst .*/g)?.join("\n") ?? "";
  const isComputed = ({ owner, name }: Inferred): boolean =>
    owner === null && name !== "" && ["number", "string"].some((type) => constants.includes(` ${name}: ${type}`));
  if (result.inferred.some(isComputed)) return null;
  if (options.stripInternal && file.text.includes("@internal")) return null;
  // A type that is named by `import("…")` may have come through any import.
  const isNamed = (specifier: string): boolean => text.includes(specifier) || /[^ -~]|["'\\]/.test(specifier);
  const specifiers = /\bimport\(/.test(code) ? null : file.imports.map(({ specifier }) => specifier).filter(isNamed);
  // A call asserts or ends control flow only through names that are annotated, as all are in declarations.
  const inferred = result.inferred.filter(({ name }) => code.includes(`${name}:`));
  return { digest: digestOf([text, inferred]), specifiers };
}

export function inferredIn(statements: readonly object[]): Inferred[] {
  const among = (owner: string | null, all: readonly Declaration[] = []): Inferred[] =>
    [...all].flatMap(({ name, type, initializer }) => (initializer && !type ? { owner, name: name?.text ?? "" } : []));
  return [...statements].flatMap(({ name, members, declarationList }: Declaration) => [
    ...among(null, declarationList?.declarations),
    ...among(name?.text ?? "", members),
  ]);
}
