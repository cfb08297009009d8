// Gives the text that this process's loaders make of a file, without evaluating the file.

import Module from "node:module";
import { pathToFileURL } from "node:url";
import type { Question } from "../runners/protocol.ts";
import * as hooks from "./transform-hooks.ts";

export type Transformer = (question: Question<"transform">) => Promise<string>;

let count = 0;

/** Call it once, after the project's loaders are in place: its hooks must be the outermost. */
export function startTransformer(): Transformer {
  const registerHooks: unknown = Reflect.get(Module, "registerHooks");
  if (typeof registerHooks === "function")
    Reflect.apply(registerHooks, Module, [{ resolve: hooks.resolve, load: hooks.load }]);
  else Module.register("./transform-hooks.js", import.meta.url);
  return transform;
}

async function transform({ path, loader }: Question<"transform">): Promise<string> {
  const found = loader === "import" ? await imported(path) : [];
  // Where `import` gets no source, Node hands the file to `require`.
  const [format, text] = typeof found[1] === "string" ? found : required(path);
  if (typeof text !== "string") throw new Error("the loader gave no code");
  return String(format).includes("typescript") ? stripped(text) : text;
}

async function imported(path: string): Promise<readonly unknown[]> {
  count += 1;
  const found: { default: unknown[] } = await import(`${hooks.SCHEME}${count}//${pathToFileURL(path).href}`);
  return found.default;
}

/** Every CommonJS hook ends by handing its text to the module's `_compile`. */
function required(path: string): readonly unknown[] {
  let found: readonly unknown[] = [];
  const compile = (text: unknown, _: unknown, format: unknown): void => void (found = [format, text]);
  const module = Object.assign(new Module(path), { _compile: compile });
  Reflect.apply(Reflect.get(module, "load"), module, [path]);
  return found;
}

/** Node strips types itself after the last hook. */
function stripped(text: string): string {
  const transforms = Reflect.get(process.features, "typescript") === "transform";
  const options = transforms ? { mode: "transform", sourceMap: true } : { mode: "strip" };
  return String(Reflect.apply(Reflect.get(Module, "stripTypeScriptTypes"), Module, [text, options]));
}
