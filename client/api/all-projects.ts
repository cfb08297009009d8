// The commands with `--all`.

import { resolve } from "node:path";
import { allProjectsCommand } from "../housekeeping.ts";
import { cacheFolder } from "../surroundings.ts";
import { call } from "./call.ts";
import { DeverError } from "./error.ts";
import type { CallOptions, ProjectOptions } from "./options.ts";
import type { AllProjects } from "./types.ts";

const verbs: readonly (keyof AllProjects)[] = ["daemon-status", "daemon-stop", "cache-status", "cache-clear"];

/** Covers every project in the cache folder, and starts no daemon. */
export function allProjects<Verb extends keyof AllProjects>(
  verb: Verb,
  options: CallOptions & Pick<ProjectOptions, "cacheFolder"> = {},
): Promise<readonly AllProjects[Verb][]> {
  return call(options, async (listeners) => {
    if (!verbs.includes(verb))
      throw new DeverError("usage", `\`allProjects\` takes ${verbs.join(", ")}, not \`${verb}\`.`);
    const result = await allProjectsCommand(verb, resolve(options.cacheFolder ?? cacheFolder()), listeners);
    const document: { readonly projects: readonly AllProjects[Verb][] } = JSON.parse(String(result.json()));
    return document.projects;
  });
}
