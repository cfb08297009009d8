// Describes the JavaScript that V8 ran as a tree of functions, each with a digest of its own code.

import type { OxcError } from "oxc-parser";
import { digestBytes } from "../../compiler-db/engine/canonical.ts";
import type { Description, FunctionNode } from "../../compiler-db/queries/description.ts";
import { type FormatErrors, compileBothWays, lexedExports } from "./formats.ts";
import { Lines } from "./lines.ts";
import { type Scope, outline } from "./outline.ts";
import { isStackOverflow, maximumTextLength, parseTree } from "./syntax-tree.ts";

/**
 * If the root and every function that a deterministic test executed keep their ids and digests through an edit, the
 * test behaves the same. Needs `--experimental-vm-modules`.
 */
export function describe(text: string): Description {
  if (text.length > maximumTextLength) return opaque("it is larger than 5 MB");
  // oxc reads UTF-8, in which every lone surrogate becomes the same character.
  if (!text.isWellFormed()) return opaque("it is not well-formed Unicode");
  try {
    return describeText(text);
  } catch (error) {
    if (isStackOverflow(error)) return opaque("it is nested too deeply");
    throw error;
  }
}

function describeText(text: string): Description {
  const lines = new Lines(text);
  const formats = compileBothWays(text);
  for (const error of [formats.commonjs, formats.module]) if (error && isStackOverflow(error)) throw error;
  if (formats.commonjs && formats.module) return opaque(explainRefusal(text, lines, formats.commonjs, formats.module));

  const { program, errors } = parseTree(text, { lang: "js", sourceType: formats.commonjs ? "module" : "commonjs" });
  if (errors[0]) return opaque(explainError(errors[0], lines));
  const { scopes, entanglement } = outline(program, text.length);
  if (!formats.commonjs && !formats.module && scopes.some((scope) => scope.mentions.has("await"))) {
    return opaque("its `await` means one thing in CommonJS and another in an ES module");
  }

  const asLoaded = loadingFacts(text, formats);
  let whole = "";
  const nodes = scopes.map((scope): FunctionNode => {
    const { id, name, start, bodyStart, end } = scope;
    const digest = digestBytes(`${scope.parent ? "" : asLoaded}\n${bindingsSeenBy(scope)}\n${scope.code}`);
    whole += `${id} ${digest} ${[...scope.lifted.values()].join("")}\n`;
    return {
      id,
      name,
      digest,
      textDigest: digestBytes(text.slice(start, end)),
      parent: scope.parent?.index ?? -1,
      start,
      bodyStart,
      end,
      line: lines.lineAt(start),
      endLine: lines.lineAt(end - 1),
    };
  });
  if (!entanglement) return { kind: "tree", whole: digestBytes(whole), nodes };
  const cause = `it has ${entanglement.what} on line ${lines.lineAt(entanglement.offset)}`;
  return { kind: "whole", whole: digestBytes(whole), cause };
}

/** What loading the text shows, whichever functions run. */
function loadingFacts(text: string, formats: FormatErrors): string {
  return `${formats.module ? "" : "module"} ${formats.commonjs ? "" : `commonjs ${lexedExports(text)}`}`;
}

/**
 * The lifted functions that the scope's names may refer to. Every one along the chain counts and not only the
 * nearest, because a default parameter cannot see the functions in its own function's body.
 */
function bindingsSeenBy(scope: Scope): string {
  let seen = "";
  for (let outer: Scope | undefined = scope; outer; outer = outer.parent) {
    if (outer.lifted.size > 0) for (const name of scope.mentions) seen += outer.lifted.get(name) ?? "";
    seen += "/";
  }
  return seen;
}

/** V8 gives no place for an error in an ES module, so oxc is asked first. */
function explainRefusal(text: string, lines: Lines, asCommonjs: Error, asModule: Error): string {
  const isModule = /\b(?:import|export|await)\b/.test(asCommonjs.message);
  const sourceType = isModule ? "module" : "commonjs";
  const [error] = parseTree(text, { lang: "js", sourceType, showSemanticErrors: true }).errors;
  if (error) return explainError(error, lines);
  const [, line, indent] = (isModule ? null : /^module:(\d+)\n.*\r?\n([ \t]*)\^/.exec(asCommonjs.stack ?? "")) ?? [];
  const place = indent === undefined ? "" : ` at line ${line}, column ${indent.length + 1}`;
  return `it has a syntax error${place}: ${(isModule ? asModule : asCommonjs).message}`;
}

function explainError(error: OxcError, lines: Lines): string {
  const { line, column } = lines.spanOf(error.labels);
  return `it has a syntax error at line ${line}, column ${column}: ${error.message}`;
}

function opaque(cause: string): Description {
  return { kind: "opaque", cause };
}
