// Words what started a round of a watch.

import type { RoundStart } from "../../daemon/protocol/board.ts";
import { inline } from "./text.ts";

const namedLimit: number = 3;

export function causeOf({ round, files, changed }: RoundStart): string {
  if (files === "all") return "every file";
  if (files === "failed") return "the files that failed";
  if (files === "update") return "the files that failed, updating snapshots";
  if (changed.length === 0) return round === 1 ? "what is affected" : "what is affected now";
  return `${changed.slice(0, namedLimit).map(inline).join(", ")}${changed.length > namedLimit ? " and more" : ""} changed`;
}

export function filtersOf({ fileFilter, namePattern }: RoundStart): string[] {
  return [
    ...(fileFilter === undefined ? [] : [`files with "${inline(fileFilter)}"`]),
    ...(namePattern === undefined ? [] : [`names like "${inline(namePattern)}"`]),
  ];
}
