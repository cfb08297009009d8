// Generates random programs of queries, and evaluates them without any memo.

import fc from "fast-check";

export const INPUT_COUNT = 5;
export const NODE_COUNT = 9;

/** A number under INPUT_COUNT names an input. The others name nodes. */
export type Reference = number;

export type Operation =
  | { readonly kind: "all"; readonly references: readonly Reference[] }
  | { readonly kind: "branch"; readonly on: Reference; readonly even: Reference; readonly odd: Reference }
  | { readonly kind: "try"; readonly reference: Reference }
  | { readonly kind: "pause" };

export interface ProgramNode {
  readonly isExternal: boolean;
  readonly operations: readonly Operation[];
  /** A small one makes early cutoff common. */
  readonly modulus: number;
  readonly throwsOn: number | undefined;
}

export type Program = readonly ProgramNode[];
export type Outcome = number | "fails";
export type Trace = [Reference, Outcome][];

export const CAUGHT = 7;

// What a query makes of a cycle that it catches depends on where the cycle was entered, so no program has both.
export const programs: fc.Arbitrary<Program> = fc.oneof(
  { weight: 4, arbitrary: programsWith({ hasCycles: false }) },
  { weight: 1, arbitrary: programsWith({ hasCycles: true }) },
);

export function nodeAt(program: Program, reference: Reference): ProgramNode {
  const node = program[reference - INPUT_COUNT];
  if (!node) throw new Error(`No node ${reference}`);
  return node;
}

export function combine(node: ProgramNode, values: readonly number[]): Outcome {
  const result = values.reduce((sum, value) => sum * 3 + value, 1) % node.modulus;
  return result === node.throwsOn ? "fails" : result;
}

export function evaluate(
  program: Program,
  inputs: readonly number[],
  reference: Reference,
  path: readonly Reference[] = [],
): { readonly outcome: Outcome; readonly trace: Trace } {
  const trace: Trace = [];
  if (reference < INPUT_COUNT) return { outcome: inputs[reference] ?? "fails", trace };
  if (path.includes(reference)) return { outcome: "fails", trace };
  const get = (other: Reference): Outcome => {
    const { outcome } = evaluate(program, inputs, other, [...path, reference]);
    trace.push([other, outcome]);
    return outcome;
  };
  const node = nodeAt(program, reference);
  const values: number[] = [];
  for (const operation of node.operations) {
    for (const outcome of outcomesOf(operation, get)) {
      if (outcome === "fails") return { outcome, trace };
      values.push(outcome);
    }
  }
  return { outcome: combine(node, values), trace };
}

function* outcomesOf(operation: Operation, get: (reference: Reference) => Outcome): Generator<Outcome> {
  if (operation.kind === "all") {
    for (const reference of operation.references) yield get(reference);
  } else if (operation.kind === "branch") {
    const condition = get(operation.on);
    yield condition === "fails" ? condition : get(condition % 2 === 0 ? operation.even : operation.odd);
  } else if (operation.kind === "try") {
    const outcome = get(operation.reference);
    yield outcome === "fails" ? CAUGHT : outcome;
  }
}

function programsWith({ hasCycles }: { readonly hasCycles: boolean }): fc.Arbitrary<Program> {
  const nodes = Array.from({ length: NODE_COUNT }, (_, index): fc.Arbitrary<ProgramNode> => {
    const earlier = fc.nat(INPUT_COUNT + index - 1);
    const any = fc.nat(INPUT_COUNT + NODE_COUNT - 1);
    const reference = hasCycles ? fc.oneof({ weight: 3, arbitrary: earlier }, { weight: 1, arbitrary: any }) : earlier;
    const operation = fc.oneof(
      fc.record({ kind: fc.constant("all"), references: fc.array(reference, { minLength: 1, maxLength: 3 }) }),
      fc.record({ kind: fc.constant("branch"), on: reference, even: reference, odd: reference }),
      fc.record({ kind: fc.constant("pause") }),
      ...(hasCycles ? [] : [fc.record({ kind: fc.constant("try"), reference })]),
    );
    const throwsOn = fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(2) });
    return (
      fc
        .record({
          isExternal: fc.boolean(),
          operations: fc.array(operation, { minLength: 1, maxLength: 3 }),
          modulus: fc.constantFrom(2, 5, 97),
          throwsOn,
        })
        // An executor that throws reports no reads, so its failure could not be matched with a state of the inputs.
        .map((node) => (node.isExternal ? { ...node, throwsOn: undefined } : node))
    );
  });
  return fc.tuple(...nodes);
}
