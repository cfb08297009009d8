// Finds the known word that a mistyped one most likely means.

export function nearest(word: string, known: readonly string[]): string {
  // Required here and not imported: it allocates a large table as it loads, and only a mistake needs it.
  const { closest }: typeof import("fastest-levenshtein") = require("fastest-levenshtein");
  return known.find((candidate) => candidate.startsWith(word)) ?? closest(word, known);
}
