// What reporters need from outside a report: colours, and the text of source files.

import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Output } from "../output.ts";

type Paint = (text: string) => string;

export interface Style {
  readonly isTerminal: boolean;
  readonly hasColour: boolean;
  readonly red: Paint;
  readonly green: Paint;
  readonly yellow: Paint;
  readonly dim: Paint;
  /** Takes a path relative to the root. */
  readonly readSource: (path: string) => string | undefined;
}

const sourceLimitBytes: number = 4 * 1024 * 1024;

export const plainStyle: Style = {
  isTerminal: false,
  hasColour: false,
  red: String,
  green: String,
  yellow: String,
  dim: String,
  readSource: () => undefined,
};

export async function styleFor(output: Output, root: string): Promise<Style> {
  const style = {
    ...plainStyle,
    isTerminal: output.columns !== undefined,
    readSource: (path: string) => readSource(resolve(root, path)),
  };
  if (!output.hasColour) return style;
  const { red, green, yellow, dim } = (await import("picocolors")).default.createColors(true);
  return { ...style, hasColour: true, red, green, yellow, dim };
}

function readSource(file: string): string | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= sourceLimitBytes ? readFileSync(file, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
