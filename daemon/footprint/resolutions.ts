// Turns the questions that a run put to Node's resolvers into observations, and checks each against Node's answer.

import { isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { locate } from "../../compiler-db/queries/locate.ts";
import { trail, type TrailKey } from "../../compiler-db/queries/trail.ts";
import { recordsOf } from "../../native/trace/logs.ts";
import type { ResolveRecord } from "../../native/trace/records.ts";
import type { Run } from "./run.ts";

const RELATIVE = /^\.\.?(\/|$)/;

export async function observeResolutions(run: Run, skipped?: ReadonlySet<string>): Promise<void> {
  const { draft, ownership } = run;
  const done = new Set<string>();
  for (const record of recordsOf(run.threads, "resolve")) {
    const { mode, specifier, from, extensions, searchPaths, result, atMs } = record;
    const identity = [mode, specifier, from, extensions, searchPaths, result, record.byRunner, record.fields].join(
      "\0",
    );
    if (done.has(identity) || (result !== undefined && (ownership.owns(result, atMs) || skipped?.has(result))))
      continue;
    done.add(identity);

    const found = result === undefined ? undefined : draft.pathOf(result);
    let explained = found === undefined;
    for (const key of keysOf(run, record)) {
      const { digest, files, manifests } = await draft.context.get(trail, key);
      draft.add({ kind: "resolution", trail: key }, digest);
      for (const path of manifests) run.expectStill(path, "content");
      for (const path of files) {
        if (path === found) explained = true;
        else run.expectStill(path, "entry");
      }
    }
    if (record.byRunner) {
      if (found !== undefined && (await draft.context.get(locate, found)).kind === "absent") draft.addMoved(found);
    } else if (!explained)
      draft.addUntracked(`found "${specifier}" at ${found}, by a way that is not there after the run`);
  }
}

function keysOf(run: Run, record: ResolveRecord): TrailKey[] {
  const { draft, ownership } = run;
  const { mode, specifier, extensions, fields, atMs } = record;
  const searchPaths = record.searchPaths?.map((path) => draft.pathOf(path));
  const key = (from: string, name: string, more?: readonly string[]): TrailKey => ({
    from,
    specifier: name,
    mode,
    ...(extensions ? { extensions } : {}),
    ...(fields ? { fields } : {}),
    ...(more ? { searchPaths: more } : {}),
  });
  const fromFolders = record.from.map((folder) => {
    const whole = isAbsolute(specifier) || (mode === "import" && specifier.startsWith("file:"));
    const anchored = whole || (RELATIVE.test(specifier) && ownership.owns(folder, atMs));
    if (anchored) return key(".", fromRoot(run, record, folder));
    return key(draft.pathOf(ownership.nearestFound(folder, atMs)), specifier, searchPaths);
  });
  // A folder that was put in front of `module.paths` is searched even where `node_modules` has the package.
  return [...fromFolders, ...(searchPaths ?? []).map((folder) => key(folder, `./${specifier}`))];
}

/** A footprint names no machine, so a whole path is spelled from the root. */
function fromRoot({ draft }: Run, { mode, specifier }: ResolveRecord, folder: string): string {
  const absolute = mode === "require" ? resolve(folder, specifier) : pathInUrl(specifier, folder);
  const path = `${draft.pathOf(absolute)}${/(^|\/)\.{0,2}$/.test(specifier) ? "/" : ""}`;
  const spelled = mode === "import" ? path.replaceAll(/[%?#\\\s]/g, encodeURIComponent) : path;
  return isAbsolute(path) ? spelled : `./${spelled}`;
}

function pathInUrl(specifier: string, folder: string): string {
  try {
    return fileURLToPath(new URL(specifier, pathToFileURL(`${folder}/`)));
  } catch {
    // Node refuses such a URL whatever the disk holds.
    return folder;
  }
}
