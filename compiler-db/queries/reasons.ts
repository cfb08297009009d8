// Puts into words why a footprint no longer holds.

import type { RootPath } from "./disk.ts";
import type { CallerSubject, DiskSubject, Observation } from "./footprint.ts";
import { ABSENT } from "./observation.ts";

export interface Reason {
  readonly kind: string;
  readonly message: string;
  readonly path?: RootPath;
  readonly function?: string;
  readonly variable?: string;
  readonly package?: string;
}

const PACKAGE = /^(?:.*\/)?node_modules\/((?:@[^/]+\/)?[^/.][^/]*)/;

/** The installed package that holds a path: its folder and its name. */
export function packageOf(path: RootPath): { readonly folder: RootPath; readonly name: string } | undefined {
  const [folder, name] = PACKAGE.exec(path) ?? [];
  return folder === undefined || name === undefined ? undefined : { folder, name };
}

export function diskReason({ subject, state }: Observation<DiskSubject>, now: string): Reason {
  if (subject.kind === "declared") {
    return { kind: "declared", message: `a file declared in ${subject.globs.join(", ")} changed` };
  }
  if (subject.kind === "resolution") {
    const { specifier, from } = subject.trail;
    return { kind: "resolution", path: from, message: `"${specifier}" may now resolve differently from ${from}/` };
  }
  const { kind, path } = subject;
  const what = now === ABSENT ? "is gone" : state === ABSENT ? "has appeared" : "changed";
  const installed = packageOf(path);
  if (installed) {
    return { kind: "package", path, package: installed.name, message: `package ${installed.name}: ${path} ${what}` };
  }
  if (kind === "format") return { kind, path, message: `the package.json that governs ${path}/ changed` };
  if (what !== "changed") return { kind: "file", path, message: `${path} ${what}` };
  if (kind === "listing") return { kind, path, message: `the names in ${path}/ changed` };
  if (kind === "modified") return { kind: "file", path, message: `the modification time of ${path} changed` };
  return { kind: "file", path, message: kind === "real" ? `${path} leads elsewhere` : `${path} changed` };
}

export function callerReason({ subject, state }: Observation<CallerSubject>, now: string): Reason {
  if (subject.kind === "environment") {
    const [before, after] = [state.split("="), now.split("=")];
    const added = after.find((name) => !before.includes(name));
    const variable = added ?? before.find((name) => !after.includes(name)) ?? "";
    const message = `variable ${variable} is now ${added ? "set" : "unset"}, and the test lists the whole environment`;
    return { kind: "variable", variable, message };
  }
  if (subject.kind === "program") return { kind: "program", message: `program ${subject.name} changed` };
  const what = now === ABSENT ? "is now unset" : state === ABSENT ? "is now set" : "changed";
  return { kind: "variable", variable: subject.name, message: `variable ${subject.name} ${what}` };
}
