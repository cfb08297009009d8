// Tells which answers of TypeScript 5 and 6 can depend on the order in which a checker has met the program's types.
// It sorts a union by the types' numbers, and gives those out as it goes.

import type ts from "typescript5";
import type { Diagnostic } from "../../../compiler-db/queries/diagnostic.ts";
import { isUnsteady } from "../compiler.ts";
import type { TypeScript } from "./api.ts";

/** A checker suggests a spelling for only its first ten unknown names. */
const SUGGESTIONS = 10;
const UNKNOWN_NAME = /^Cannot find name/;
/** A failed comparison is explained once, and may name a member of a union. */
const COMPARISON = /assignable|missing|satisfy|comparable|overlap|overload|incorrectly|in common|known properties/;
const SIMPLE_TYPE =
  /^(?:string|number|boolean|bigint|symbol|null|undefined|void|never|unknown|true|false|-?[\d.]+n?|"[^"]*")$/;

/** For one checker. */
export class Order {
  #unknownNames = 0;

  shapesDiagnostics(diagnostics: readonly Diagnostic[]): boolean {
    const names = diagnostics.filter(({ message }) => UNKNOWN_NAME.test(message));
    this.#unknownNames += names.length;
    if (names.length > 0 && this.#unknownNames >= SUGGESTIONS) return true;
    return diagnostics.some((each) => {
      const { message, span } = each;
      const quoted = [...message.matchAll(/'(.*?)'/g)].map(([, text = ""]) => text);
      if (span === null || isUnsteady(each) || /\n|Did you mean '/.test(message)) return true;
      return quoted.some((text) => /[|{]/.test(text) || (COMPARISON.test(message) && !SIMPLE_TYPE.test(text)));
    });
  }
}

/** For the tree of a file's declarations. */
export function shapesDeclarations(api: TypeScript, node: ts.Node): boolean {
  const isMade = api.getOriginalNode(node).pos < 0;
  // The types of keywords are numbered before any other.
  const isNumberedLate = (type: ts.Node): boolean =>
    !api.isToken(api.isLiteralTypeNode(type) ? type.literal : type) ||
    (api.isLiteralTypeNode(type) && api.isLiteralExpression(type.literal));
  if (isMade && api.isUnionTypeNode(node) && node.types.filter(isNumberedLate).length > 1) return true;
  // A member that was declared somewhere carries that place's comments. A mapped type's follow its union of keys.
  const isMapped = (member: ts.Node): boolean => api.isPropertySignature(member) && api.getCommentRange(member).pos < 0;
  if (isMade && api.isTypeLiteralNode(node) && node.members.length > 1 && node.members.some(isMapped)) return true;
  return api.forEachChild(node, (child) => shapesDeclarations(api, child)) ?? false;
}
