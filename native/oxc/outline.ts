// Cuts a syntax tree into one canonical text for each function, with a hole where each nested function was.

import type * as Ast from "oxc-parser";
import { type FunctionSyntax, type Liftable, headerOf, liftableStatements } from "./lifting.ts";
import { inferredName, keyName, readable } from "./names.ts";

/** A function, or the module's top level. */
export interface Scope {
  readonly id: string;
  readonly name: string;
  readonly index: number;
  readonly parent: Scope | undefined;
  readonly start: number;
  readonly bodyStart: number;
  readonly end: number;
  /** Its own code, without the functions that are lifted out of it. */
  code: string;
  /** Every variable name in its own code, declared or used. */
  readonly mentions: Set<string>;
  /** By name, what other code can learn of each lifted function without calling it. */
  readonly lifted: Map<string, string>;
  /** How many holes of each name it has. */
  readonly holes: Map<string, number>;
}

export interface Outline {
  /** The top level first, and parents before children. */
  readonly scopes: readonly Scope[];
  /** The first thing found that ties all the functions together. */
  readonly entanglement: { readonly what: string; readonly offset: number } | undefined;
}

/** A fixed limit, because the depth at which the stack overflows differs from run to run. */
const maximumDepth = 1000;

/** Throws a stack overflow's `RangeError` where the nesting is too deep. */
export function outline(program: Ast.Program, textLength: number): Outline {
  return new Outliner(program, textLength);
}

type Member = Ast.MethodDefinition | Ast.PropertyDefinition | Extract<Ast.Node, { type: "Property" }>;

class Outliner implements Outline {
  readonly scopes: Scope[] = [];
  entanglement: Outline["entanglement"];
  #scope: Scope;
  #depth = 0;
  #className = "";

  constructor(program: Ast.Program, textLength: number) {
    this.#scope = this.#open("", "(top level)", undefined, 0, 0, textLength);
    this.#scope.code = this.#body(program.body);
  }

  #open(id: string, name: string, parent: Scope | undefined, start: number, bodyStart: number, end: number): Scope {
    const index = this.scopes.length;
    const mentions = new Set<string>();
    const scope = {
      id,
      name,
      index,
      parent,
      start,
      bodyStart,
      end,
      code: "",
      mentions,
      lifted: new Map(),
      holes: new Map(),
    };
    this.scopes.push(scope);
    return scope;
  }

  #body(statements: readonly Ast.Statement[]): string {
    const liftable = liftableStatements(statements);
    const exported: string[] = [];
    let code = "";
    let position = 0;
    for (const statement of statements) {
      const found = liftable.get(statement);
      if (found) {
        const binding = this.#lift(found, position);
        if (found.exported) exported.push(binding);
      } else if (statement.type !== "EmptyStatement") {
        code += this.#node(statement, "");
        position += 1;
      }
    }
    return `{${code}}${exported.toSorted().join("")}`;
  }

  #lift({ name, syntax, hoisted }: Liftable, position: number): string {
    const header = headerOf(syntax, "function");
    // A `const` is unusable until its statement is reached. Another module can tell too, in a cycle of imports.
    const binding = `<${name} ${hoisted ? "hoisted" : position} ${header}>`;
    this.#scope.lifted.set(name, binding);
    this.#function(syntax, name, name, header, syntax.start);
    return binding;
  }

  #hole(syntax: FunctionSyntax, hint: string, role: string, start: number): string {
    const label = readable(hint || syntax.id?.name || "");
    const { holes } = this.#scope;
    const index = holes.get(label) ?? 0;
    holes.set(label, index + 1);
    // No lifted name holds a `#`, so the two kinds of id cannot meet.
    const step = `${label}#${index}`;
    const header = headerOf(syntax, role);
    this.#function(syntax, step, label || "(anonymous)", header, start);
    return `<${step} ${header}>`;
  }

  #function(syntax: FunctionSyntax, step: string, label: string, header: string, start: number): void {
    const parent = this.#scope;
    const { body, end } = syntax;
    const name = parent.parent ? `${parent.name} > ${label}` : label;
    const scope = this.#open(`${parent.id}/${step}`, name, parent, start, body?.start ?? end, end);
    this.#scope = scope;
    this.#descend();
    const parameters = this.#value(syntax.params);
    scope.code = header + parameters + (body?.type === "BlockStatement" ? this.#body(body.body) : this.#value(body));
    this.#depth -= 1;
    this.#scope = parent;
  }

  #descend(): void {
    this.#depth += 1;
    if (this.#depth > maximumDepth) throw new RangeError("Maximum call stack size exceeded");
  }

  /** `hint` is the name that a function or class in this place goes by. It never affects what is hashed but ids. */
  #node(node: Ast.Node, hint: string): string {
    if (node.type === "Identifier") {
      this.#scope.mentions.add(node.name);
      return `${node.name};`;
    }
    this.#descend();
    const code = `(${this.#inside(node, hint)})`;
    this.#depth -= 1;
    return code;
  }

  #inside(node: Ast.Node, hint: string): string {
    switch (node.type) {
      case "Literal":
        return literal(node);
      case "MemberExpression": {
        const { object, property, optional, computed } = node;
        const key = !computed && property.type === "Identifier" ? `.${property.name}` : `[${this.#node(property, "")}`;
        return `.${optional ? "?" : ""}${this.#node(object, "")}${key}`;
      }
      case "CallExpression": {
        const callee = node.callee.type === "Identifier" ? node.callee.name : "";
        if (callee === "eval") this.entanglement ??= { what: "a direct eval", offset: node.start };
        let code = `@${node.optional ? "?" : ""}${this.#node(node.callee, "")}`;
        // esbuild wraps a function in `__name` to keep its name.
        for (const argument of node.arguments) code += this.#node(argument, callee === "__name" ? hint : "");
        return code;
      }
      case "ExpressionStatement":
        if (typeof node.directive !== "string") return `;${this.#node(node.expression, "")}`;
        if (node.directive === "use asm") this.entanglement ??= { what: '"use asm"', offset: node.start };
        return `directive ${quoteRaw(node.directive)}`;
      case "WithStatement":
        this.entanglement ??= { what: "a with statement", offset: node.start };
        return this.#fields(node);
      case "FunctionDeclaration":
        if (node.id) this.#scope.mentions.add(node.id.name);
        return this.#hole(node, "", "function", node.start);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return this.#hole(node, hint, "function", node.start);
      case "ClassDeclaration":
      case "ClassExpression": {
        const outer = this.#className;
        this.#className = hint || node.id?.name || "";
        const code = this.#fields(node);
        this.#className = outer;
        return code;
      }
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
        return this.#member(node);
      case "VariableDeclarator":
        return `declare ${this.#node(node.id, "")}${node.init ? this.#node(node.init, inferredName(node.id)) : ""}`;
      case "AssignmentExpression":
      case "AssignmentPattern": {
        // `(f) = () => {}` leaves the function without a name.
        const parenthesised = node.left.type === "Identifier" && node.left.start !== node.start;
        const operator = node.type === "AssignmentPattern" ? "default" : node.operator;
        const left = this.#node(node.left, "");
        return `assign ${operator} ${parenthesised} ${left}${this.#node(node.right, inferredName(node.left))}`;
      }
      case "ExportDefaultDeclaration":
        return `export default ${this.#node(node.declaration, "default")}`;
      case "TemplateElement":
        return `text ${JSON.stringify(node.value.cooked)}`;
      case "TaggedTemplateExpression":
        return `${this.#fields(node)}${node.quasi.quasis.map((part) => quoteRaw(part.value.raw)).join("")}`;
      default:
        return this.#fields(node);
    }
  }

  #member(node: Member): string {
    const name = node.computed ? "" : keyName(node.key);
    const key = node.computed ? `[${this.#node(node.key, "")}]` : JSON.stringify(name);
    const hint = node.type !== "Property" && this.#className ? `${this.#className}.${name || "(computed)"}` : name;
    const flags =
      (node.key.type === "PrivateIdentifier" ? "private " : "") +
      (node.type !== "Property" && node.static ? "static " : "") +
      // `{ __proto__ }` makes a property, and `{ __proto__: __proto__ }` sets the prototype.
      (node.type === "Property" && node.shorthand && name === "__proto__" ? "shorthand " : "");
    const head = `${node.type} ${flags}${key}`;
    if (!node.value) return head;
    const role = roleOf(node);
    if (role && node.value.type === "FunctionExpression") return head + this.#hole(node.value, hint, role, node.start);
    return head + this.#node(node.value, hint);
  }

  /** Every field but the span, so that syntax which this file does not know of still counts. */
  #fields(node: object): string {
    let code = "";
    for (const key in node) {
      if (key !== "start" && key !== "end") code += this.#value(Reflect.get(node, key));
    }
    return code;
  }

  #value(value: unknown): string {
    if (typeof value === "string") return `${value.length}'${value}`;
    if (typeof value !== "object" || value === null) return `${String(value)},`;
    if (!Array.isArray(value)) return isNode(value) ? this.#node(value, "") : `{${this.#fields(value)}}`;
    let code = "[";
    for (const item of value) code += this.#value(item);
    return `${code}]`;
  }
}

function isNode(value: object): value is Ast.Node {
  return "type" in value;
}

/** What kind of method the member is, if it is one. */
function roleOf(node: Member): string | undefined {
  if (!("kind" in node)) return undefined;
  if (node.kind !== "init") return node.kind;
  return node.method ? "method" : undefined;
}

function literal(node: Extract<Ast.Node, { type: "Literal" }>): string {
  if (typeof node.value === "string") return JSON.stringify(node.value);
  if ("regex" in node) return `/${JSON.stringify(node.regex.pattern)}${node.regex.flags}`;
  return `=${String(node.value)}${"bigint" in node ? "n" : ""}`;
}

/** JavaScript reads every line break in raw text as a line feed. */
function quoteRaw(raw: string): string {
  return JSON.stringify(raw.replaceAll(/\r\n?/g, "\n"));
}
