// Takes out of transformed code what names this machine, so that it has the same digests wherever the project lies.

export interface PortableCode {
  readonly text: string;
  /** Where an offset in the code as it ran has come to lie. */
  readonly offsetOf: (offset: number) => number;
}

const TRAILING_COMMENTS = /(?:\n\/\/# source(?:Mapping)?URL=.*)+\s*$/;
const STAND_IN = "/%root%/";

/** Source maps name their file, and tsx writes `__filename` into CommonJS. */
export function portable(code: string, root: string): PortableCode {
  const pieces = code.replace(TRAILING_COMMENTS, "").split(`${root}/`);
  const saved = root.length + 1 - STAND_IN.length;
  let end = 0;
  const ends = pieces.slice(0, -1).map((piece) => (end += piece.length + root.length + 1));
  return {
    text: pieces.join(STAND_IN),
    offsetOf: (offset) => offset - saved * ends.filter((each) => each <= offset).length,
  };
}
