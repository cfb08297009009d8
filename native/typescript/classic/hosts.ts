// Serves TypeScript 5 and 6 their files.

import { posix } from "node:path";
import type ts from "typescript5";
import type { Tree } from "../tree.ts";
import type { TypeScript } from "./api.ts";

/** Parsed and bound files, kept from one program of a project to the next. */
export type Parsed = Map<string, { readonly settings: string; readonly text: string; readonly file: ts.SourceFile }>;

export function configHost(
  api: TypeScript,
  root: string,
  tree: Tree,
): Omit<ts.ParseConfigFileHost, "onUnRecoverableConfigFileDiagnostic"> {
  const { useCaseSensitiveFileNames } = api.sys;
  const realpath = (path: string): string => tree.place(posix.resolve(root, path))?.real ?? path;
  const entriesOf = (folder: string): ReturnType<Tree["entries"]> => tree.entries(posix.resolve(root, folder));
  return {
    useCaseSensitiveFileNames,
    getCurrentDirectory: () => root,
    readFile: (path) => tree.text(posix.resolve(root, path)),
    fileExists: (path) => tree.place(posix.resolve(root, path))?.kind === "file",
    directoryExists: (path) => tree.place(posix.resolve(root, path))?.kind === "folder",
    getDirectories: (path) => entriesOf(path).directories,
    realpath,
    readDirectory: (folder, extensions, excludes, includes, depth) =>
      api.matchFiles(
        folder,
        extensions,
        excludes,
        includes,
        useCaseSensitiveFileNames,
        root,
        depth,
        entriesOf,
        realpath,
      ),
  };
}

/** `parsed` is left with the files of this program. */
export function compilerHost(
  api: TypeScript,
  root: string,
  tree: Tree,
  options: ts.CompilerOptions,
  parsed: Parsed,
): ts.CompilerHost {
  const files = configHost(api, root, tree);
  const library = api.getDefaultLibFilePath(options);
  const before = new Map(parsed);
  const optionsText = JSON.stringify(options);
  parsed.clear();
  return {
    ...files,
    readDirectory: (...question) => [...files.readDirectory(...question)],
    useCaseSensitiveFileNames: () => api.sys.useCaseSensitiveFileNames,
    getCanonicalFileName: (name) => (api.sys.useCaseSensitiveFileNames ? name : name.toLowerCase()),
    getDefaultLibFileName: () => library,
    getDefaultLibLocation: () => posix.dirname(library),
    getNewLine: () => "\n",
    writeFile: () => {},
    jsDocParsingMode: api.JSDocParsingMode?.ParseForTypeErrors,
    getSourceFile(name, how) {
      const known = before.get(name);
      const text = isLibrary(api, name) ? (known?.text ?? api.sys.readFile(name)) : files.readFile(name);
      if (text === undefined) return undefined;
      const settings = `${optionsText} ${typeof how === "object" ? how.impliedNodeFormat : how}`;
      const file =
        known?.text === text && known.settings === settings ? known.file : api.createSourceFile(name, text, how);
      parsed.set(name, { settings, text, file });
      return file;
    },
  };
}

/** The compiler's own digest stands for these. */
export function isLibrary(api: TypeScript, name: string): boolean {
  return (
    posix.dirname(name) === posix.dirname(api.getDefaultLibFilePath({})) && posix.basename(name).startsWith("lib.")
  );
}
