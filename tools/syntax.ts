// Parses and walks JavaScript and TypeScript for the tools, apart from the product's own code.

import { type Node, type Program, parseSync, visitorKeys } from "oxc-parser";

export const codeFile: RegExp = /(?<!\.d)\.[cm]?[jt]sx?$/;

/** Undefined if the text has a syntax error. */
export function parse(file: string, text: string): Program | undefined {
  const { program, errors } = parseSync(file, text);
  return errors.length === 0 ? program : undefined;
}

/** Visits parents before children. `ancestors` has the nearest first. */
export function walk(
  node: Node,
  visit: (node: Node, ancestors: readonly Node[]) => void,
  ancestors: readonly Node[] = [],
): void {
  visit(node, ancestors);
  const below = [node, ...ancestors];
  for (const key of visitorKeys[node.type] ?? []) {
    const children = [Reflect.get(node, key) as Node | (Node | null)[] | null | undefined].flat();
    for (const child of children) if (child) walk(child, visit, below);
  }
}

/** The node that names the module, if this node imports one in any way. */
export function importedBy(node: Node): Node | undefined {
  switch (node.type) {
    case "ImportDeclaration":
    case "ExportAllDeclaration":
    case "ExportNamedDeclaration":
    case "ImportExpression":
    case "TSImportType":
      return node.source ?? undefined;
    case "TSExternalModuleReference":
      return node.expression;
    case "CallExpression":
      return node.callee.type === "Identifier" && node.callee.name === "require" ? node.arguments[0] : undefined;
    default:
      return undefined;
  }
}

/** The value of a string literal, or of a template with no expressions. */
export function stringOf(node: Node): string | undefined {
  if (node.type === "Literal" && typeof node.value === "string") return node.value;
  if (node.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.raw;
  return undefined;
}

/** Whether the node is the `b` of `a.b` or of `{ b: 1 }`, and so no value. */
export function isPropertyName(node: Node, parent: Node | undefined): boolean {
  if (!parent || ("computed" in parent && parent.computed)) return false;
  return ("key" in parent && parent.key === node) || ("property" in parent && parent.property === node);
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
