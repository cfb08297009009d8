// Chooses and orders the packages that a fan-out runs in, as its tool would.

import { posix } from "node:path";
import picomatch from "picomatch";
import { Failure } from "../../native/failure.ts";
import { type FanOut, type FanOutStage, scriptText } from "../../native/script/index.ts";
import { manifestPatterns } from "../protocol/workspaces.ts";
import type { Package, Packages } from "./packages.ts";

export function choosePackages(packages: Packages, stage: FanOutStage): Package[] {
  const { fanOut, label } = stage;
  const { tool, filters, call } = fanOut;
  const refuse = (obstacle: string): never => {
    throw new Failure("script-not-understood", `Dever cannot follow \`${label}\`: ${obstacle}.`);
  };
  const all = candidates(packages, fanOut);
  const [wanted, unwanted] = [filters.filter((each) => each[0] !== "!"), filters.filter((each) => each[0] === "!")];
  const among = (list: readonly Package[]): Package[] => {
    const taken = new Set(unwanted.flatMap((filter) => matching(tool, filter.slice(1), list)));
    const picked = wanted.length > 0 ? wanted.flatMap((filter) => matching(tool, filter, list)) : list;
    return [...new Set(picked)].filter((each) => !taken.has(each));
  };

  // pnpm and Yarn pass over the script that called them.
  const root = packages.at(".");
  const settings = `${packages.text(".npmrc")}\n${packages.text("pnpm-workspace.yaml")}`;
  const mayTakeRoot =
    tool === "foreach" || (tool === "pnpm" && filters.length > 0) || /include-?workspace-?root/i.test(settings);
  const rootHasScript = call.script !== stage.script && scriptText(root.manifest, call.script) !== undefined;
  if (mayTakeRoot && rootHasScript && among([root, ...all]).includes(root))
    refuse(`it may also run the root's own "${call.script}" script`);
  const listsMore = ({ folder }: Package): boolean =>
    manifestPatterns(packages.text(`${folder}/package.json`) ?? "").length > 0;
  const nested = tool === "foreach" ? all.find(listsMore) : undefined;
  if (nested) refuse(`${nested.folder} lists workspaces of its own`);
  const stray = wanted.find((filter) => matching(tool, filter, all).length === 0);
  if (stray !== undefined) refuse(`no package matches ${stray}`);

  const chosen = new Set(among(all));
  if (chosen.size === 0) refuse("the workspace lists no package for it");
  if (tool === "npm") return [...chosen];
  const ordered = tool === "pnpm" ? all.toSorted((a, b) => (a.folder < b.folder ? -1 : 1)) : all;
  return (fanOut.order === "dependencies" ? dependenciesFirst(ordered) : ordered).filter((each) => chosen.has(each));
}

export function candidates(packages: Packages, { tool }: FanOut): readonly Package[] {
  return packages.all(tool === "pnpm" ? "pnpm-workspace.yaml" : "package.json");
}

/** In rounds, each of the packages whose dependencies have all had their turn. A cycle is broken at its first. */
export function dependenciesFirst(packages: readonly Package[]): Package[] {
  const ordered: Package[] = [];
  for (let left = packages; left.length > 0;) {
    const waiting = new Set(left.map(({ manifest }) => manifest.name));
    const ready = left.filter(
      ({ manifest }) => !manifest.dependsOn?.some((name) => name !== manifest.name && waiting.has(name)),
    );
    const round = new Set(ready.length > 0 ? ready : left.slice(0, 1));
    ordered.push(...round);
    left = left.filter((each) => !round.has(each));
  }
  return ordered;
}

function matching(tool: FanOut["tool"], filter: string, all: readonly Package[]): Package[] {
  const nameOf = ({ manifest, folder }: Package): string => manifest.name ?? posix.basename(folder);
  const path = posix.join(filter.replace(/^\{(.*)\}$/, "$1"), ".").replace(/\/$/, "");
  switch (tool) {
    case "npm":
      return all.filter((each) => nameOf(each) === filter || [each.folder, posix.dirname(each.folder)].includes(path));
    case "yarn":
      return all.filter((each) => nameOf(each) === filter);
    case "foreach":
      return all.filter((each) => [nameOf(each), each.folder].some((text) => picomatch.isMatch(text, filter || ".")));
    case "pnpm": {
      if (/^[.{]/.test(filter)) return all.filter(({ folder }) => picomatch.isMatch(folder, path));
      const named = (glob: string): Package[] => {
        const pattern = new RegExp(`^${glob.replaceAll(".", String.raw`\.`).replaceAll("*", ".*")}$`);
        return all.filter(({ manifest }) => manifest.name !== undefined && pattern.test(manifest.name));
      };
      const exact = named(filter);
      // The scope may be left out where that leaves no doubt.
      const scoped = exact.length > 0 || /[@/]/.test(filter) ? [] : named(`@*/${filter}`);
      return scoped.length === 1 ? scoped : exact;
    }
  }
}
