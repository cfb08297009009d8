// The shape of a module's description: its tree of functions, and where each lies in the text.

import type { Digest } from "../engine/index.ts";

export interface FunctionNode {
  /** Unique in the module, and the same after a move, a new sibling or reformatting. The root's is empty. */
  readonly id: string;
  /** For people: `Cart.add`, `make > up`. The root's is `(top level)`. */
  readonly name: string;
  /** Its own code, with each nested function reduced to what shows without a call. */
  readonly digest: Digest;
  /** Its exact text, nested functions included. */
  readonly textDigest: Digest;
  /** The index of the enclosing node, or -1 for the root. */
  readonly parent: number;
  /** UTF-16 offsets in the described text. V8's range for the function ends at `end` and starts in `start..bodyStart`. */
  readonly start: number;
  readonly bodyStart: number;
  readonly end: number;
  /** Counted from 1. */
  readonly line: number;
  readonly endLine: number;
}

export type Description =
  /** `nodes[0]` is the root, and parents come before children. `whole` is all the code, less comments and layout. */
  | { readonly kind: "tree"; readonly whole: Digest; readonly nodes: readonly FunctionNode[] }
  /** The code is understood, but no function can be judged apart from the rest. */
  | { readonly kind: "whole"; readonly whole: Digest; readonly cause: string }
  /** Only the bytes can be trusted. */
  | { readonly kind: "opaque"; readonly cause: string };
