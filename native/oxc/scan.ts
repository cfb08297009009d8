// Reads the imports of a source file as it is written, in whichever language its name says.

import { posix } from "node:path";
import type { ParseResult, ParserOptions } from "oxc-parser";
import { type Diagnostic, errorOf } from "../../compiler-db/queries/diagnostic.ts";
import type { Parsed } from "../../compiler-db/queries/imports.ts";
import { Lines } from "./lines.ts";
import { findImports } from "./specifiers.ts";
import { isStackOverflow, maximumTextLength, parseTree } from "./syntax-tree.ts";

export interface Scan extends Parsed {
  readonly errors: readonly Diagnostic[];
}

const maximumErrors = 20;
const CODE = /^(?:\.[cm]?[jt]s|\.[jt]sx|)$/;
const STYLE = /^\.(?:css|scss|sass|less)$/;
const STYLE_IMPORT = /@(?:import|use|forward|value|plugin)\b|\bcomposes\b/;

export function scan(path: string, text: string): Scan {
  const extension = posix.extname(path);
  if (STYLE.test(extension)) return withoutImports(STYLE_IMPORT.test(text) ? "it may import other styles" : null);
  if (!CODE.test(extension)) return withoutImports(`Dever cannot read the imports of a ${extension} file`);
  if (text.length > maximumTextLength) return withoutImports("it is larger than 5 MB");
  try {
    return scanCode(path, text.replace(/^\uFEFF/, ""));
  } catch (error) {
    if (isStackOverflow(error)) return withoutImports("it is nested too deeply");
    throw error;
  }
}

function scanCode(path: string, text: string): Scan {
  const { program, errors } = parseSource(path, text);
  const found = findImports(program);
  if (errors.length === 0) return { ...found, errors: [] };
  const lines = new Lines(text);
  return {
    imports: found.imports,
    unbounded: "it has a syntax error",
    errors: errors
      .slice(0, maximumErrors)
      .map(({ labels, message }) => errorOf("syntax-error", { problem: message }, { path, ...lines.spanOf(labels) })),
  };
}

function parseSource(path: string, text: string): ParseResult {
  const lang = languageOf(path);
  if (/\.m[jt]s$/.test(path)) return parseTree(text, { lang, sourceType: "module" });
  const guessed = parseTree(text, { lang, sourceType: "unambiguous" });
  if (guessed.errors.length === 0) return guessed;
  // The guess knows nothing of CommonJS's top-level `return`, nor of a module whose only sign is `await`.
  for (const sourceType of ["commonjs", "module"] as const) {
    const result = parseTree(text, { lang, sourceType });
    if (result.errors.length === 0) return result;
  }
  return guessed;
}

function languageOf(path: string): ParserOptions["lang"] {
  if (/\.d\.[cm]?ts$/.test(path)) return "dts";
  if (path.endsWith(".tsx")) return "tsx";
  // Many projects write JSX in `.js` files, and allowing it changes the meaning of no JavaScript.
  return /\.[cm]?ts$/.test(path) ? "ts" : "jsx";
}

function withoutImports(unbounded: string | null): Scan {
  return { imports: [], unbounded, errors: [] };
}
