// Finds the two sides of the diff that a runner has written into a message.

export type Side = "expected" | "received";

export interface MarkedLine {
  readonly text: string;
  readonly side?: Side | undefined;
}

/** Node writes `+ actual - expected`, Mocha the reverse, and Vitest and Jest a line for each side. */
const legend: RegExp = /^( *)([+-]) (expected|snapshot|actual|received)(?: [+-] (?:expected|actual)| +[+-] \d+)? *$/i;
/** Jest, and Vitest for plain values. */
const labelled: RegExp = /^(Expected|Snapshot|Received)(?: [\w ]+)?: /;

export function markDiff(message: string): MarkedLine[] {
  let signs: { readonly expected: string; readonly received: string } | undefined;
  return message.split("\n").map((text): MarkedLine => {
    const [, indent, sign, word = ""] = legend.exec(text) ?? [];
    if (sign !== undefined) {
      const [own, other] = [`${indent}${sign}`, `${indent}${sign === "+" ? "-" : "+"}`];
      signs = isExpected(word) ? { expected: own, received: other } : { expected: other, received: own };
      if (/ [+-] [a-z]/.test(text.trimStart())) return { text };
    }
    if (signs && text.startsWith(signs.expected)) return { text, side: "expected" };
    if (signs && text.startsWith(signs.received)) return { text, side: "received" };
    const [, label] = labelled.exec(text) ?? [];
    return label === undefined ? { text } : { text, side: isExpected(label) ? "expected" : "received" };
  });
}

function isExpected(word: string): boolean {
  return /^(expected|snapshot)$/i.test(word);
}
