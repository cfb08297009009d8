// Lists every place in a module where an edit can be made, with the text to put there.

import type { ArrowFunctionExpression, Function as FunctionNode, Node } from "oxc-parser";
import { importedBy, isPropertyName, parse, walk } from "../syntax.ts";

export interface Site {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
  /** Where the innermost function around it starts. */
  readonly functionStart?: number | undefined;
}

/** They cannot change what a test sees. */
export const harmlessKinds: readonly string[] = ["comment", "private-function"];

const plantedThrow: string = 'throw new Error("planted");';
const otherOperator: Readonly<Record<string, string>> = {
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
  "<": ">=",
  "<=": "<",
  ">": "<=",
  ">=": ">",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
  "&&": "||",
  "||": "&&",
  "??": "&&",
  "+=": "=",
  "-=": "+=",
};
const hideableGlobal: RegExp =
  /^(Array|Boolean|Date|Error|JSON|Map|Math|Number|Promise|Set|String|TypeError|parseInt)$/;

export function findSites(file: string, text: string): Site[] {
  const program = parse(file, text);
  if (!program) return [];
  const sites = [appended(text, "private-function", "function plantedPrivately() { return 1; }")];
  if (program.body.some(({ type }) => type.startsWith("Export"))) {
    sites.push(appended(text, "added-export", "export const plantedExport = 1;"));
  }
  walk(program, (node, ancestors) => {
    if (ancestors.some(({ type }) => /^TS(TypeAnnotation|TypeAlias|Interface|LiteralType|Declare)/.test(type))) return;
    const functionStart = [node, ...ancestors].find(isFunction)?.start;
    const inner = [
      ...functionSites(node, text),
      ...statementSites(node, text),
      ...valueSites(node, ancestors[0], text),
    ];
    sites.push(...inner.map((site) => ({ ...site, functionStart })), ...moduleSites(node, ancestors[0], text));
  });
  return sites;
}

export function applySite(text: string, { start, end, replacement }: Site): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function isFunction(node: Node): node is FunctionNode | ArrowFunctionExpression {
  return /^(FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/.test(node.type);
}

function functionSites(node: Node, text: string): Site[] {
  if (!isFunction(node) || !node.body) return [];
  const { body, params } = node;
  const last = params.at(-1);
  const sites = last ? [inserted("parameter", last.end, ", plantedParameter")] : [];
  if (body.type !== "BlockStatement") {
    return [...sites, replaced("throw", body, `((() => { ${plantedThrow} })(), ${textOf(body, text)})`)];
  }
  const at = body.start + 1;
  return [...sites, inserted("throw", at, ` ${plantedThrow}`), inserted("comment", at, "\n// A planted comment.\n")];
}

function statementSites(node: Node, text: string): Site[] {
  if (node.type === "ExpressionStatement" && !node.directive) return [replaced("removed-statement", node, ";")];
  if (node.type !== "IfStatement") return [];
  return [
    replaced("condition", node.test, `!(${textOf(node.test, text)})`),
    replaced("branch-throw", node.consequent, `{ ${plantedThrow} }`),
  ];
}

function valueSites(node: Node, parent: Node | undefined, text: string): Site[] {
  switch (node.type) {
    case "Literal": {
      if (!parent || isPropertyName(node, parent) || importedBy(parent) === node) return [];
      const changed = parent.type === "ExpressionStatement" ? undefined : otherConstant(node.value);
      return changed === undefined ? [] : [replaced("constant", node, changed)];
    }
    case "AssignmentPattern": {
      const changed = node.right.type === "Literal" ? otherConstant(node.right.value) : undefined;
      return [replaced("default", node.right, changed ?? "undefined")];
    }
    case "AssignmentExpression":
    case "BinaryExpression":
    case "LogicalExpression": {
      const operator = otherOperator[node.operator];
      if (!operator) return [];
      return [replaced("operator", node, `${textOf(node.left, text)} ${operator} ${textOf(node.right, text)}`)];
    }
    default:
      return [];
  }
}

/** Edits to what a module declares and exports. */
function moduleSites(node: Node, parent: Node | undefined, text: string): Site[] {
  if (node.type === "Identifier" && hideableGlobal.test(node.name) && !isPropertyName(node, parent)) {
    return [appended(text, "hidden-global", `function ${node.name}() { ${plantedThrow} }`)];
  }
  if ((node.type === "ExportNamedDeclaration" || node.type === "ExportAllDeclaration") && node.exportKind !== "type") {
    const declaration = "declaration" in node ? node.declaration : null;
    return [replaced("removed-export", node, declaration ? textOf(declaration, text) : "")];
  }
  if (node.type !== "AssignmentExpression" || !/^(module\.)?exports\b/.test(textOf(node.left, text))) return [];
  if (node.right.type !== "ObjectExpression") return [replaced("removed-export", node.left, "module.planted")];
  return node.right.properties.map((property) => replaced("removed-export", property, "...{}"));
}

function otherConstant(value: unknown): string | undefined {
  if (typeof value === "number") return String(value + 1);
  if (typeof value === "boolean") return String(!value);
  return typeof value === "string" ? JSON.stringify(`${value}x`) : undefined;
}

function textOf({ start, end }: Node, text: string): string {
  return text.slice(start, end);
}

function replaced(kind: string, { start, end }: Node, replacement: string): Site {
  return { kind, start, end, replacement };
}

function inserted(kind: string, at: number, replacement: string): Site {
  return { kind, start: at, end: at, replacement };
}

function appended(text: string, kind: string, line: string): Site {
  return inserted(kind, text.length, `\n${line}\n`);
}
