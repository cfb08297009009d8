// Serves TypeScript 7 its files, and asks it what each of them imports.

import { posix } from "node:path";
import type { Node, StringLiteralLikeNode } from "typescript/ast";
import type * as Fs from "typescript/fs";
import type * as Api from "typescript/sync";
import type { Resolved, SourceFile } from "../compiler.ts";
import type { Tree } from "../tree.ts";

export type NodeTest = (node: Node) => boolean;

/** Its version stands for these. */
const LIBRARY = /\/@typescript\/typescript-[^/]+\/lib\/lib\.(?:[^/]+\.)?d\.ts$/;
/** None, CommonJS and ES module. */
const MODES = [0, 1, 99] as const;

export function callbacksOf(tree: Tree, server: typeof Fs.serverFS): Fs.FileSystemCallbacks {
  return {
    readFile: (path) => (LIBRARY.test(path) ? server.useOS : tree.text(path)),
    fileExists: (path) => (LIBRARY.test(path) ? server.useOS : tree.place(path)?.kind === "file"),
    directoryExists: (path) => tree.place(path)?.kind === "folder",
    getAccessibleEntries: (path) => tree.entries(path),
    realpath: (path) => (LIBRARY.test(path) ? server.useOS : (tree.place(path)?.real ?? path)),
    stat: server.fakeStat,
    writeFile: server.noop,
    removeFile: server.noop,
  };
}

export function describeFile(program: Api.Program, tree: Tree, isUmdName: NodeTest, name: string): SourceFile {
  const file = LIBRARY.test(name) ? undefined : program.getSourceFile(name);
  if (!file)
    return {
      name,
      text: "",
      origin: "library",
      isModule: false,
      augments: true,
      format: null,
      imports: [],
      references: [],
    };
  const text = tree.text(name) ?? "";
  const { isFromExternalLibrary, ...format } = program.getSourceFileMetadata(name) ?? {};
  const resolved = (
    specifier: string,
    resolution: Pick<Api.ResolvedModule, "resolvedFileName" | "packageId"> | undefined,
  ): Resolved => ({
    specifier,
    resolution,
    target: resolution?.resolvedFileName || undefined,
    packageId: resolution?.packageId,
  });
  const written = [
    ...file.imports,
    ...file.moduleAugmentations.filter((node) => /["']/.test(text[node.end - 1] ?? "")),
  ];
  const imports = [
    ...(written as StringLiteralLikeNode[]).map((node) =>
      resolved(node.text, program.getResolvedModuleFromModuleSpecifier(node, name)),
    ),
    ...file.typeReferenceDirectives.map((each) =>
      resolved(each.fileName, program.getResolvedTypeReferenceDirectiveFromTypeReferenceDirective(each, name)),
    ),
    ...(file.isDeclarationFile ? [] : impliedImports(program.getCompilerOptions(), name, text)).flatMap((specifier) =>
      MODES.map((mode) => resolved(specifier, program.getResolvedModule(name, specifier, mode))),
    ),
  ];
  return {
    name,
    text,
    origin: isFromExternalLibrary ? "package" : "project",
    isModule: Boolean(file.externalModuleIndicator ?? file.commonJsModuleIndicator),
    augments: file.moduleAugmentations.length > 0 || (file.isDeclarationFile && file.statements.some(isUmdName)),
    format,
    imports,
    references: file.referencedFiles.map(({ fileName }) => posix.resolve(name, "..", fileName)),
  };
}

/** The API lists only the imports that are written. */
function impliedImports(
  { importHelpers, jsxImportSource = "react" }: Api.CompilerOptions,
  name: string,
  text: string,
): string[] {
  const pragmas = [...text.matchAll(/@jsxImportSource\s+([^\s*]+)/gi)].map(([, source]) => source);
  const sources = /\.[cm]?ts$/.test(name) ? [] : [jsxImportSource, ...pragmas];
  return [
    ...(importHelpers ? ["tslib"] : []),
    ...sources.flatMap((each) => [`${each}/jsx-runtime`, `${each}/jsx-dev-runtime`]),
  ];
}
