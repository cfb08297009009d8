// The API of TypeScript 5 and 6, with the few members that it has in every one of those versions and does not declare.

import type ts from "typescript5";

export type TypeScript = typeof ts & {
  matchFiles(
    folder: string,
    extensions: readonly string[] | undefined,
    excludes: readonly string[] | undefined,
    includes: readonly string[] | undefined,
    isCaseSensitive: boolean,
    currentFolder: string,
    depth: number | undefined,
    entriesOf: (folder: string) => { readonly files: readonly string[]; readonly directories: readonly string[] },
    realPathOf: (path: string) => string,
  ): string[];
};

type Resolution = ts.ResolvedModuleWithFailedLookupLocations & {
  readonly alternateResult?: string;
  readonly node10Result?: string;
};
type TypeResolution = ts.ResolvedTypeReferenceDirectiveWithFailedLookupLocations;
type Visit<Found> = (found: Found, specifier: string, mode: unknown) => void;

export type File = ts.SourceFile & {
  readonly commonJsModuleIndicator?: ts.Node;
  readonly jsGlobalAugmentations?: ReadonlyMap<string, unknown>;
  readonly moduleAugmentations?: readonly ts.Node[];
  readonly packageJsonScope?: {
    readonly packageDirectory: string;
    readonly contents: { readonly packageJsonContent: { readonly type?: string } };
  };
  /** Before 5.3. */
  readonly resolvedModules?: { forEach(visit: Visit<Resolution>): void };
  readonly resolvedTypeReferenceDirectiveNames?: { forEach(visit: Visit<TypeResolution>): void };
};

export type Program = Omit<ts.Program, "emit"> & {
  /** From 5.3. */
  forEachResolvedModule?(visit: Visit<Resolution>, file: File): void;
  forEachResolvedTypeReferenceDirective?(visit: Visit<TypeResolution>, file: File): void;
  emit(
    file: File | undefined,
    write: ts.WriteFileCallback,
    cancellation: undefined,
    /** True for declarations, 0 for JavaScript. */
    only?: true | 0,
    transformers?: ts.CustomTransformers,
    forceDeclarations?: boolean,
  ): ts.EmitResult;
};
