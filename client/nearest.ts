// Finds the known word that a mistyped one most likely means.

export function nearest(word: string, known: readonly string[]): string {
  // Required here and not imported: it allocates a large table as it loads, and only a mistake needs it.
  const { closest }: typeof import("fastest-levenshtein") = require("fastest-levenshtein");
  // Edit distance counts a swap of two letters as two edits, which puts `stauts` as near `start` as `status`.
  const isMeant = (candidate: string): boolean => candidate.startsWith(word) || letters(candidate) === letters(word);
  return known.find(isMeant) ?? closest(word, known);
}

function letters(word: string): string {
  return word.split("").toSorted().join("");
}
