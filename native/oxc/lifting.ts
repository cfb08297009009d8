// Decides which functions can be known by name alone, and what shows of a function without a call.

import type * as Ast from "oxc-parser";
import { wrapperParameters } from "./formats.ts";

export type FunctionSyntax = Ast.Function | Ast.ArrowFunctionExpression;

/** A statement that runs no code, and only binds a name to a function. */
export interface Liftable {
  readonly name: string;
  readonly syntax: FunctionSyntax;
  readonly hoisted: boolean;
  readonly exported: boolean;
}

/** These are bound without a declaration, so code can depend on them without mentioning them. */
const implicitNames: ReadonlySet<string> = new Set(["arguments", "eval", ...wrapperParameters]);

/**
 * The liftable statements of a module or a function's body. A block's are not: in sloppy code, a function in a block
 * also assigns to a variable outside it. Nor are several of one name, since their order picks the winner.
 */
export function liftableStatements(statements: readonly Ast.Statement[]): ReadonlyMap<Ast.Statement, Liftable> {
  const found = new Map<Ast.Statement, Liftable>();
  const firstOfName = new Map<string, Ast.Statement>();
  for (const statement of statements) {
    const liftable = asLiftable(statement, false);
    if (!liftable || implicitNames.has(liftable.name)) continue;
    const first = firstOfName.get(liftable.name);
    if (first) {
      found.delete(first);
    } else {
      firstOfName.set(liftable.name, statement);
      found.set(statement, liftable);
    }
  }
  return found;
}

/** The function's own name, `length`, kind and strictness. `role` is `function`, or the kind of method. */
export function headerOf(syntax: FunctionSyntax, role: string): string {
  const { type, id, params, body } = syntax;
  const firstOptional = params.findIndex((each) => each.type === "AssignmentPattern" || each.type === "RestElement");
  const length = firstOptional === -1 ? params.length : firstOptional;
  const strict = body?.type === "BlockStatement" && body.body.some(isUseStrict);
  const flags = (syntax.async ? "a" : "") + (syntax.generator ? "g" : "") + (strict ? "s" : "");
  return `${type} ${role} ${id?.name ?? ""} ${length} ${flags};`;
}

function asLiftable(statement: Ast.Statement, exported: boolean): Liftable | undefined {
  if (statement.type === "ExportNamedDeclaration" && statement.declaration) {
    return asLiftable(statement.declaration, true);
  }
  if (statement.type === "FunctionDeclaration" && statement.id) {
    return { name: statement.id.name, syntax: statement, hoisted: true, exported };
  }
  if (statement.type !== "VariableDeclaration" || statement.kind !== "const") return undefined;
  const [only, second] = statement.declarations;
  if (second || only?.id.type !== "Identifier") return undefined;
  if (only.init?.type !== "FunctionExpression" && only.init?.type !== "ArrowFunctionExpression") return undefined;
  return { name: only.id.name, syntax: only.init, hoisted: false, exported };
}

function isUseStrict(statement: Ast.Statement): boolean {
  return statement.type === "ExpressionStatement" && statement.directive === "use strict";
}
