// What Dever needs of a TypeScript compiler, whichever API it has. Paths are absolute.

import type { Diagnostic } from "../../compiler-db/queries/diagnostic.ts";
import type { Job } from "../../compiler-db/queries/types/program.ts";

export interface Options {
  readonly [name: string]: unknown;
}

export interface Resolved {
  readonly specifier: string;
  /** All that the resolver said. */
  readonly resolution: unknown;
  readonly target: string | undefined;
  /** Of the files that share one, the compiler uses the first for all. */
  readonly packageId: { readonly name: string } | undefined;
}

export interface SourceFile {
  readonly name: string;
  /** Empty for a default library. */
  readonly text: string;
  readonly origin: "library" | "package" | "project";
  readonly isModule: boolean;
  /** It has `declare global`, `declare module` or `export as namespace`, or is JavaScript that assigns to a global. */
  readonly augments: boolean;
  /** Its module format, and the manifest that decides it. */
  readonly format: unknown;
  readonly imports: readonly Resolved[];
  /** The paths in its `/// <reference path>` comments. */
  readonly references: readonly string[];
}

export interface Loaded {
  readonly options: Options;
  /** Those of the projects that it references, however indirectly. They bear on imports from there. */
  readonly referencedOptions: ReadonlyMap<string, Options>;
  readonly roots: readonly string[];
  /** It has references and no files, so `tsc --build` makes no program of it. */
  readonly isSolution: boolean;
  readonly files: readonly SourceFile[];
  readonly diagnostics: Readonly<Record<"config" | "syntax" | "options", readonly Diagnostic[]>>;
}

export interface Result {
  readonly diagnostics: readonly Diagnostic[];
  readonly outputs: readonly (readonly [path: string, text: string])[];
  /** A compiler that had met the program's types in another order could give other diagnostics, or other outputs. */
  readonly unsteady?: "diagnostics" | "outputs" | undefined;
}

/** A top-level variable or a class's property, with a value and no annotation. A pattern's name is empty. */
export interface Inferred {
  readonly owner: string | null;
  readonly name: string;
}

export interface Declared extends Result {
  readonly inferred: readonly Inferred[];
}

export interface Compiler {
  /** `changed` are files of the program whose text is new. Nothing else may have changed since the last call. */
  load(changed: readonly string[]): Loaded;
  /** One result for each file. */
  perform(job: Job, names: readonly string[]): Result[];
  /** The files' declarations, whatever the options say. */
  declarations(names: readonly string[]): Declared[];
  globals(): Readonly<Record<"early" | "late", readonly Diagnostic[]>>;
  /** As `tsc` would, with a checker that has seen nothing. By source file, with "" for what belongs to none. */
  whole(jobs: readonly Job[]): Partial<Record<Job, Map<string, Result>>>;
  close(): void;
}

/** What the diagnostics of all compilers have in common. */
interface Reported<Part> {
  readonly code: number;
  readonly category: number;
  readonly relatedInformation?: readonly Part[] | undefined;
}

const SEVERITIES: readonly Diagnostic["severity"][] = ["warning", "error", "note", "note"];

export function diagnosticOf<Part>(
  reported: NoInfer<Part & Reported<Part>>,
  partOf: (part: Part) => Diagnostic["related"][number],
): Diagnostic {
  return {
    id: `TS${reported.code}`,
    severity: SEVERITIES[reported.category] ?? "error",
    args: {},
    ...partOf(reported),
    related: reported.relatedInformation?.map(partOf) ?? [],
  };
}

export function isUnsteady({ id }: Diagnostic): boolean {
  return UNSTEADY.has(Number(id.slice(2)));
}

/** Cycles are reported where the checker has entered them, and limits where its caches were cold. */
const UNSTEADY: ReadonlySet<number> = new Set([
  2303, 2310, 2313, 2321, 2456, 2502, 2506, 2563, 2577, 2589, 2590, 2615, 2716, 2859, 4109, 4110, 7022, 7023, 7024,
]);
