// The screen's colours.

import picocolors from "picocolors";
import type { Style } from "../../reporters/style.ts";

type Paint = (text: string) => string;

export interface Palette extends Style {
  readonly bold: Paint;
  readonly cyan: Paint;
  readonly badge: (word: string, colour: "red" | "green" | "yellow" | "cyan") => string;
}

export function paletteOf(style: Style): Palette {
  const colours = picocolors.createColors(style.hasColour);
  const { bold, cyan, inverse } = colours;
  return { ...style, bold, cyan, badge: (word, colour) => colours[colour](inverse(bold(` ${word} `))) };
}
