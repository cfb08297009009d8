// Asks V8, without running anything, in which of Node's two module formats a text is valid.

import vm from "node:vm";
import { initSync, parse } from "cjs-module-lexer";

/** For each format, what compiling threw, or `undefined` where the text is valid. */
export interface FormatErrors {
  readonly commonjs: Error | undefined;
  readonly module: Error | undefined;
}

export const wrapperParameters: readonly string[] = ["exports", "require", "module", "__filename", "__dirname"];

export function compileBothWays(text: string): FormatErrors {
  if (!vm.SourceTextModule) throw new Error("Describing a module needs Node's --experimental-vm-modules flag.");
  return {
    commonjs: errorOf(() => vm.compileFunction(text, [...wrapperParameters], { filename: "module" })),
    module: errorOf(() => new vm.SourceTextModule(text)),
  };
}

/** The names that an ES module can import from this CommonJS text. Node finds them even in code that never runs. */
export function lexedExports(text: string): string {
  initSync();
  try {
    const { exports, reexports } = parse(text);
    return JSON.stringify([exports.toSorted(), reexports]);
  } catch {
    // Node too carries on with no names.
    return "unreadable";
  }
}

function errorOf(compile: () => unknown): Error | undefined {
  try {
    compile();
    return undefined;
  } catch (error) {
    if (error instanceof Error) return error;
    throw error;
  }
}
