// Calls oxc's parser in the fastest way that this machine allows.

import { type ParseResult, type ParserOptions, parseSync, rawTransferSupported } from "oxc-parser";

export const maximumTextLength: number = 5 * 1024 * 1024;

let rawTransfer: boolean = rawTransferSupported();

/** The tree has no nodes for parentheses. Deep nesting can kill the process, so only the parser host calls this. */
export function parseTree(text: string, options: ParserOptions): ParseResult {
  if (rawTransfer) {
    try {
      return parseSync("module", text, { ...options, preserveParens: false, rawTransfer });
    } catch (error) {
      if (isStackOverflow(error)) throw error;
      // Raw transfer reserves gigabytes of address space, which a limit on the process can refuse.
      rawTransfer = false;
    }
  }
  return parseSync("module", text, { ...options, preserveParens: false });
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}
