// Finds the strongly connected components of a graph, by Tarjan's method and without recursion.

interface Visit<Node> {
  readonly node: Node;
  readonly next: Iterator<Node>;
  /** Its place on the stack. */
  readonly at: number;
  lowest: number;
}

/** Each component comes after all that it leads to. */
export function componentsOf<Node>(nodes: Iterable<Node>, edgesOf: (node: Node) => Iterable<Node>): Node[][] {
  const components: Node[][] = [];
  const stack: Node[] = [];
  /** A node's place on the stack, or infinity once it has left. */
  const places = new Map<Node, number>();
  const visits: Visit<Node>[] = [];
  const enter = (node: Node): void => {
    const at = stack.push(node) - 1;
    places.set(node, at);
    visits.push({ node, next: edgesOf(node)[Symbol.iterator](), at, lowest: at });
  };
  for (const start of nodes) {
    if (!places.has(start)) enter(start);
    for (let visit = visits.at(-1); visit; visit = visits.at(-1)) {
      const step = visit.next.next();
      if (!step.done) {
        const place = places.get(step.value);
        if (place === undefined) enter(step.value);
        else visit.lowest = Math.min(visit.lowest, place);
        continue;
      }
      visits.pop();
      const caller = visits.at(-1);
      if (caller && visit.lowest < visit.at) caller.lowest = Math.min(caller.lowest, visit.lowest);
      else {
        const members = stack.splice(visit.at);
        for (const member of members) places.set(member, Infinity);
        components.push(members);
      }
    }
  }
  return components;
}
