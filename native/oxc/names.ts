// Names a function after the place where it is written.

import type * as Ast from "oxc-parser";

const maximumNameLength = 80;

/** The property that a key which is not computed stands for, however it is spelt. */
export function keyName(key: Ast.Node): string {
  if (key.type === "Identifier") return key.name;
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Literal" ? String(key.value) : "";
}

/** The name for a function that is assigned to this target: `Reply.send` for `Reply.prototype.send`. */
export function inferredName(target: Ast.Node): string {
  if (target.type === "Identifier") return target.name;
  if (target.type !== "MemberExpression" || target.computed) return "";
  const { object } = target;
  const isPrototype =
    object.type === "MemberExpression" && !object.computed && keyName(object.property) === "prototype";
  const owner = isPrototype ? object.object : object;
  return owner.type === "Identifier" ? `${owner.name}.${keyName(target.property)}` : keyName(target.property);
}

/** Short, printable, and free of the `/` that separates the steps of an id. */
export function readable(name: string): string {
  return name && name.slice(0, maximumNameLength).replaceAll(/[^\p{ID_Continue}$#.()-]/gu, "_");
}
