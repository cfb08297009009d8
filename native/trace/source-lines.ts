// Gives the functions of transformed code the lines that they have in the source, by its inline source map.

import { SourceMap } from "node:module";
import type { Description } from "../../compiler-db/queries/description.ts";

const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json[^,\s]*;base64,([\w+/=]+)\s*$/;

/** `code` holds the map. Without one the lines stay, which is right for a transform that only blanks out types. */
export function withSourceLines(description: Description, described: string, code: string): Description {
  const map = description.kind === "tree" ? mapOf(code) : undefined;
  if (description.kind !== "tree" || !map) return description;
  const lineAt = (offset: number, line: number): number => {
    const column = offset - described.lastIndexOf("\n", offset - 1) - 1;
    const found = map.findEntry(line - 1, column);
    // For a line that the transform made up, the map gives the last entry before it.
    return "originalLine" in found && found.generatedLine === line - 1 ? found.originalLine + 1 : 0;
  };
  const nodes = description.nodes.map((node) => {
    const [line, endLine] = [lineAt(node.start, node.line), lineAt(node.end - 1, node.endLine)];
    // Vite maps the start of its first made-up line, an export's getter, to the start of the source.
    if (node.parent === 0 && node.line === 1 && described.startsWith("__vite_ssr_export"))
      return { ...node, line: 0, endLine: 0 };
    return node.parent < 0 ? node : { ...node, line, endLine: line === 0 ? 0 : endLine };
  });
  return { ...description, nodes };
}

function mapOf(code: string): SourceMap | undefined {
  const [, base64] = INLINE_MAP.exec(code.slice(code.lastIndexOf("//# sourceMappingURL="))) ?? [];
  try {
    return base64 === undefined ? undefined : new SourceMap(JSON.parse(Buffer.from(base64, "base64").toString()));
  } catch {
    // Only `why` uses lines, and a broken map is no reason to fail it.
    return undefined;
  }
}
