// What a traced thread writes to its log, as JSON values between commas and line ends. Paths are absolute.

import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";

/** Raise it whenever the tracer sees more, or a footprint comes to mean something else. Older verdicts are passed over. */
export const TRACER_VERSION = 1;

/** The variable that carries `TraceSettings` into a process. The tracer removes it before any user code runs. */
export const SETTINGS_VARIABLE = "DEVER_TRACE";

/** The name that the tracer is compiled under. Code that looks for its caller in a stack passes over such frames. */
export const TRACER_SCRIPT = "node:dever/tracer";

export interface TraceSettings {
  /** Where each thread writes its log. */
  readonly folder: string;
  /** Where transformed code is kept by its hash. It is shared between runs. */
  readonly codeFolder: string;
  readonly tracerPath: string;
  readonly role: Role;
  readonly coverage: boolean;
  /** Ties a thread's log to the `child` record of whoever started it. */
  readonly token: string;
  /** What `NODE_OPTIONS` held before the tracer was put in front. */
  readonly nodeOptions: string | null;
}

/** `host` only transforms. `hooks` is the thread that `module.register` starts. */
export type Role = "test" | "host" | "child" | "worker" | "hooks";

export type Kind = "file" | "folder" | "special" | "absent";

export interface PathRecord {
  readonly path: string;
  /** With links resolved, where that differs. */
  readonly real?: string | undefined;
  /** On the monotonic clock, which all processes share. */
  readonly atMs: number;
}

export interface ReadRecord extends PathRecord {
  /** A `load` is a module loader's read, which counts as code where the code can be followed. */
  readonly kind: "read" | "load";
  /** From `stampOf`, taken just before the read. */
  readonly stamp: string;
  readonly changedAtMs: number;
}

export interface ResolveRecord {
  readonly kind: "resolve";
  readonly mode: "require" | "import";
  readonly specifier: string;
  /** The folders that the search starts in. */
  readonly from: readonly string[];
  readonly importer?: string | undefined;
  readonly extensions?: readonly string[] | undefined;
  readonly searchPaths?: readonly string[] | undefined;
  readonly result?: string | undefined;
  readonly atMs: number;
}

export interface ScriptRecord {
  readonly kind: "script";
  readonly path: string;
  readonly length: number;
  /** The functions that ran, as V8 gives their offsets. */
  readonly ranges: readonly (readonly [start: number, end: number])[];
}

/** Where a socket listens or connects: a port on a host, or a path. */
export interface Address {
  readonly host?: string | undefined;
  readonly port?: number | undefined;
  readonly path?: string | undefined;
}

/** A reach beyond the process. */
export type Effect =
  /** A program was run. `searched`: found through the caller's own `PATH`. `traced`: it is Node. */
  | {
      readonly kind: "program";
      readonly name: string;
      readonly path: string | null;
      readonly searched: boolean;
      readonly traced: boolean;
    }
  | ({ readonly kind: "listen" | "connect" } & Address);

export type TraceRecord =
  | {
      readonly kind: "start";
      readonly role: Role;
      readonly token: string;
      readonly pid: number;
      readonly timeMs: number;
    }
  /** The thread ended in good order. `lostCoverage` says why its `script` records are not complete. */
  | { readonly kind: "end"; readonly lostCoverage?: string | undefined }
  | ReadRecord
  | (PathRecord & { readonly kind: "presence"; readonly seen: Kind })
  | (PathRecord & { readonly kind: "entry"; readonly seen: Kind | "link" })
  | (PathRecord & { readonly kind: "real"; readonly seen: string | null })
  | (PathRecord & { readonly kind: "listing"; readonly seen: readonly (readonly [string, string])[] | null })
  | (PathRecord & { readonly kind: "modified"; readonly seen: number })
  /** From now on all at and under this real path is the run's own doing. */
  | { readonly kind: "write"; readonly path: string; readonly atMs: number }
  /** It made `path` and the folders down to `deepest`, by a call that does as well when they are there already. */
  | { readonly kind: "ensure"; readonly path: string; readonly deepest: string; readonly atMs: number }
  | ResolveRecord
  /** A CommonJS module was compiled. `plain`: from its file's own text, with no hook between. */
  | { readonly kind: "compile"; readonly path: string; readonly plain: boolean }
  | {
      readonly kind: "hooks";
      readonly mode: "require" | "import";
      readonly path?: string | undefined;
      readonly atMs: number;
    }
  | ScriptRecord
  /** The text that V8 ran for a path is in the code folder under this hash. */
  | { readonly kind: "code"; readonly path: string; readonly hash: string }
  /** A function's text was read. */
  | { readonly kind: "text"; readonly prefix: string; readonly length: number }
  /** `copied`: read only as part of a copy of the whole environment. */
  | { readonly kind: "variable"; readonly name: string; readonly copied: boolean }
  | { readonly kind: "environment" }
  /** A traced process or worker was started, so a log with this token must exist. */
  | { readonly kind: "child"; readonly token: string }
  /** A process group apart from the test's own. */
  | { readonly kind: "detached"; readonly pid: number }
  | (Effect & { readonly atMs: number })
  | { readonly kind: "addon"; readonly path: string }
  | { readonly kind: "untracked"; readonly cause: string };

/** What is compared, before a read and after the run, to know that a file stood still. */
export function stampOf(
  stats: { readonly ino: number; readonly size: number; readonly ctimeMs: number },
  kind: Kind,
): string {
  return kind === "file" ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : kind;
}

/** Node reads `NODE_OPTIONS` from an env file only if the variable is unset, and the tracer is about to set it. */
export function nodeOptionsInFiles(words: readonly string[], folder: string): string | undefined {
  const files = words.flatMap((word, index) => {
    const [flag, attached] = /^--env-file(?:-if-exists)?(?:=(.*))?$/s.exec(word) ?? [];
    return flag === undefined ? [] : [resolve(folder, attached ?? words[index + 1] ?? "")];
  });
  const found = files.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  const variables: Record<string, string | undefined> = Object.assign(
    {},
    ...found.map((file) => parseEnv(readFileSync(file, "utf8"))),
  );
  return variables.NODE_OPTIONS;
}

/** The variables that put the tracer first in a Node process. */
export function tracedEnvironment(
  nodeOptions: string | undefined,
  settings: Omit<TraceSettings, "nodeOptions">,
): Record<string, string> {
  const preload = `--require "${settings.tracerPath.replaceAll(/["\\]/g, "\\$&")}"`;
  return {
    NODE_OPTIONS: nodeOptions ? `${preload} ${nodeOptions}` : preload,
    [SETTINGS_VARIABLE]: JSON.stringify({ ...settings, nodeOptions: nodeOptions ?? null }),
  };
}

/** Node's permission model would refuse the tracer its log, and so fail the process. */
export function forbidsTracing(flags: readonly string[]): boolean {
  return flags.some((flag) => /(^|\s)--(experimental-)?permission\b/.test(flag));
}
