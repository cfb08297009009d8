// Cuts from a TypeScript module the function bodies that cannot bear on any type that another file sees.

import { hash } from "node:crypto";
import { visitorKeys } from "oxc-parser";
import { isStackOverflow, maximumTextLength, parseTree } from "./syntax-tree.ts";

interface Node {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly [key: string]: unknown;
}

const FUNCTION = /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression)$/;
/** Names in these places are no use of a value. */
const NAMES_ONLY = /^(?:TSTypeReference typeName|TSInterfaceHeritage expression|\w+(?:Declaration|Declarator) id)$/;

/** The digest of what is left, or `undefined` where the text cannot be read. */
export function surfaceOf(path: string, text: string): string | undefined {
  if (text.length > maximumTextLength) return undefined;
  try {
    const { program, errors } = parseTree(text, { lang: path.endsWith("x") ? "tsx" : "ts", sourceType: "module" });
    return errors.length > 0 ? undefined : hash("sha256", new Surface(text, program as unknown as Node).text());
  } catch (error) {
    if (isStackOverflow(error)) return undefined;
    throw error;
  }
}

class Surface {
  readonly #source: string;
  readonly #cuts: Node[] = [];
  /** Every name that the code which is left may use. */
  readonly #used = new Set<string>();
  /** Top-level declarations whose inferred types count only if the code that is left uses them. */
  readonly #private: (readonly [name: string, node: Node])[] = [];
  /** An assignment to one of these, in any function, changes how it is narrowed in the others. */
  readonly #variables: string[] = [];

  constructor(source: string, program: Node) {
    this.#source = source;
    for (const statement of children(program, "body")) this.#statement(statement);
    const isUsed = ([name]: readonly [string, Node]): boolean => this.#used.has(name);
    for (let at = this.#private.findIndex(isUsed); at >= 0; at = this.#private.findIndex(isUsed))
      for (const [, node] of this.#private.splice(at, 1)) this.#keep(node, program);
    for (const [, node] of this.#private) this.#drop(node);
  }

  text(): string {
    const variables = this.#variables.filter((name) => this.#used.has(name));
    let [text, end] = ["", 0];
    for (const cut of this.#cuts.toSorted((a, b) => a.start - b.start)) {
      const body = this.#source.slice(cut.start, cut.end);
      // A function that uses `this` takes part in inference later than one that does not.
      const mark = variables.some((name) => body.includes(name)) ? body : /\bthis\b/.test(body) ? "\0this" : "\0";
      text += this.#source.slice(end, cut.start) + mark;
      end = cut.end;
    }
    return text + this.#source.slice(end);
  }

  #statement(statement: Node): void {
    const isExported = statement.type === "ExportNamedDeclaration";
    const [node = statement] = isExported ? children(statement, "declaration") : [];
    if (node.type === "FunctionDeclaration" && !isExported) this.#private.push([nameOf(node) ?? "", node]);
    else if (node.type !== "VariableDeclaration") this.#keep(statement, statement);
    else {
      for (const declarator of children(node, "declarations")) {
        const name = nameOf(declarator);
        const [id] = children(declarator, "id");
        if (node.kind === "let") this.#noteVariables(declarator);
        if (name === undefined || (isExported && !id?.typeAnnotation)) this.#keep(declarator, node);
        else {
          for (const annotation of id ? children(id, "typeAnnotation") : []) this.#use(annotation);
          this.#private.push([name, declarator]);
        }
      }
    }
  }

  #keep(node: Node, parent: Node): void {
    if (node.type === "Identifier") this.#used.add(String(node.name));
    if (node.type === "VariableDeclaration" && node.kind === "let")
      for (const declarator of children(node, "declarations")) this.#noteVariables(declarator);
    const isFunction = FUNCTION.test(node.type);
    for (const key of visitorKeys[node.type] ?? []) {
      if (NAMES_ONLY.test(`${node.type} ${key}`) && children(node, key)[0]?.type === "Identifier") {
        for (const annotation of children(node, key).flatMap((id) => children(id, "typeAnnotation")))
          this.#use(annotation);
        continue;
      }
      for (const child of children(node, key)) {
        if (isFunction && key === "body") {
          if (this.#isOpaque(node, parent)) this.#cuts.push(child);
          else this.#use(child);
        } else if (node.type === "PropertyDefinition" && key === "value" && node.typeAnnotation) this.#drop(child);
        else if (node.type === "MethodDefinition" && node.kind === "constructor" && infersProperties(parent))
          this.#use(child);
        else this.#keep(child, node);
      }
    }
  }

  /** Whether the function's type is the same whatever its body holds. */
  #isOpaque(node: Node, parent: Node): boolean {
    // The checker follows control flow into a function that is called where it stands.
    if (parent.callee === node) return false;
    if (node.returnType || parent.kind === "set" || parent.kind === "constructor") return true;
    // Any other function that returns nothing can be inferred to return `never`.
    const isDeclared = node.type === "FunctionDeclaration" || parent.type === "MethodDefinition";
    return isDeclared && !node.generator && !children(node, "body").some(returnsValue);
  }

  #drop(node: Node): void {
    if (FUNCTION.test(node.type)) this.#cuts.push(...children(node, "body"));
    else
      for (const child of allChildren(node)) if (child !== node.callee || !FUNCTION.test(child.type)) this.#drop(child);
  }

  #use(node: Node): void {
    if (node.type === "Identifier" || node.type === "JSXIdentifier") this.#used.add(String(node.name));
    for (const child of allChildren(node)) if (child !== node.typeName) this.#use(child);
  }

  #noteVariables(declarator: Node): void {
    const visit = (node: Node): void => {
      if (node.type === "Identifier") this.#variables.push(String(node.name));
      else allChildren(node).forEach(visit);
    };
    children(declarator, "id").forEach(visit);
  }
}

/** A property with neither a type nor a value takes its type from the constructor. */
function infersProperties(body: Node): boolean {
  return children(body, "body").some(
    ({ type, typeAnnotation, value }) => /Property/.test(type) && !typeAnnotation && !value,
  );
}

function returnsValue(node: Node): boolean {
  if (FUNCTION.test(node.type)) return false;
  return (node.type === "ReturnStatement" && node.argument !== null) || allChildren(node).some(returnsValue);
}

function nameOf(node: Node): string | undefined {
  const [id] = children(node, "id");
  return id?.type === "Identifier" ? String(id.name) : undefined;
}

function allChildren(node: Node): Node[] {
  return (visitorKeys[node.type] ?? []).flatMap((key) => children(node, key));
}

function children(node: Node, key: string): Node[] {
  const value = node[key] as Node | null | undefined | (Node | null)[];
  return Array.isArray(value) ? value.filter((each) => each !== null) : value ? [value] : [];
}
