// Parts transformed code from the source map at its end.

/** The code, and the comments that hold its source map. */
export function splitMap(code: string): [code: string, map: string] {
  const last = code.lastIndexOf("\n//# sourceMappingURL=data:");
  const isTrailing = last >= 0 && !code.trimEnd().includes("\n", last + 1);
  const body = isTrailing ? code.slice(0, last) : code;
  return [body.replace(/\n\/\/# sourceMappingSource=\S+$/, "").trimEnd(), isTrailing ? code.slice(last) : ""];
}

export function mapComment(map: unknown): string {
  return `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
}
