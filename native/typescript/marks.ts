// Keeps the root's place out of what a compiler says, so that a memo holds wherever the project lies.

import { ROOT_MARK } from "../../compiler-db/queries/types/program.ts";

export function marked(text: string, root: string): string {
  return root === "/" ? text : text.replaceAll(root, ROOT_MARK);
}

export function unmarked(text: string, root: string): string {
  return text.replaceAll(ROOT_MARK, () => root);
}
