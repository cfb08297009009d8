// Gives a list of globs its meaning: a path must match one of the plain globs, and none of those that start with `!`.

import picomatch from "picomatch";

/** `!(a).js` is an extended glob, and negates nothing. */
const NEGATED = /^!(?!\()/;

export interface SplitGlobs {
  readonly wanted: readonly string[];
  readonly isUnwanted: (path: string) => boolean;
}

/** A list of nothing but negations wants all else. */
export function splitGlobs(globs: readonly string[]): SplitGlobs {
  const plain = globs.filter((glob) => !NEGATED.test(glob));
  const unwanted = globs.filter((glob) => NEGATED.test(glob)).map((glob) => glob.slice(1));
  return {
    wanted: plain.length === 0 && unwanted.length > 0 ? ["**"] : plain,
    isUnwanted: picomatch(unwanted, { dot: true }),
  };
}

export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const { wanted, isUnwanted } = splitGlobs(globs);
  const isWanted = picomatch([...wanted], { dot: true });
  return (path) => isWanted(path) && !isUnwanted(path);
}

/** A glob that matches this path. It has no backslash, which the configuration reads as `/`. */
export function literalGlob(path: string): string {
  return path.replace(/[*?[{}()|]/g, "[$&]");
}
