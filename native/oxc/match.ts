// Finds the functions of a description that V8's offsets refer to.

import type { FunctionNode } from "../../compiler-db/queries/description.ts";

/** The sorted indexes of the executed nodes, their ancestors and the root, or undefined if a range is no function's. */
export function matchRanges(
  nodes: readonly FunctionNode[],
  ranges: readonly (readonly [start: number, end: number])[],
): number[] | undefined {
  const lastEndingAt = new Map<number, number>();
  for (const [index, node] of nodes.entries()) if (index > 0) lastEndingAt.set(node.end, index);

  const executed = new Set<number>([0]);
  for (const [start, end] of ranges) {
    // Functions that share an end enclose one another, as in `a => b => c`. The innermost that fits is the one.
    let index = lastEndingAt.get(end) ?? 0;
    let node = nodes[index];
    while (node && index > 0 && node.start > start) node = nodes[(index = node.parent)];
    if (!node || index <= 0 || node.end !== end || start > node.bodyStart) return undefined;
    for (; !executed.has(index); index = nodes[index]?.parent ?? 0) executed.add(index);
  }
  return [...executed].toSorted((a, b) => a - b);
}

/** The index of the smallest node whose text holds the span: the root where no function does. */
export function nodeAround(nodes: readonly FunctionNode[], start: number, end: number): number {
  let smallest = 0;
  let smallestLength = Infinity;
  for (const [index, node] of nodes.entries()) {
    if (node.start <= start && end <= node.end && node.end - node.start <= smallestLength) {
      smallest = index;
      smallestLength = node.end - node.start;
    }
  }
  return smallest;
}
