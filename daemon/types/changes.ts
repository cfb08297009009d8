// Decides what a build writes and removes, from the projects' outputs and the disk as it is.

import { posix } from "node:path";
import { type Context, type Digest, digestBytes } from "../../compiler-db/engine/index.ts";
import { type Diagnostic, errorOf } from "../../compiler-db/queries/diagnostic.ts";
import { content, type RootPath } from "../../compiler-db/queries/disk.ts";
import { locate } from "../../compiler-db/queries/locate.ts";
import { isOneOf } from "../../compiler-db/queries/types/compilation.ts";
import { typeProgram } from "../../compiler-db/queries/types/program.ts";
import { toAbsolute } from "../../native/paths.ts";
import { unmarked } from "../../native/typescript/marks.ts";
import type { Workspace } from "../workspace.ts";
import type { Compiled } from "./compile.ts";
import type { Written } from "./ledger.ts";

export interface Write extends Omit<Written, "digests"> {
  /** A real path. */
  readonly path: RootPath;
  readonly bytes: Buffer;
  readonly digest: Digest;
}

export interface Changes {
  readonly writes: readonly Write[];
  /** The outputs that are right already. */
  readonly kept: readonly Write[];
  readonly removals: readonly RootPath[];
  /** Former outputs that are no longer as they were written, and so no longer Dever's. */
  readonly released: readonly RootPath[];
  readonly diagnostics: readonly Diagnostic[];
}

export async function findChanges(
  context: Context,
  { root, ledger }: Workspace,
  compiled: readonly Compiled[],
): Promise<Changes> {
  const sources = await sourcesOf(context, compiled);
  const diagnostics: Diagnostic[] = [];
  const outputs = new Map<RootPath, Write | "refused">();
  for (const { project, outputs: own } of compiled) {
    // A syntax error hides these from the report, and they hold all the same.
    const found = own ? (await context.get(typeProgram, project.id)).diagnostics.options : [];
    const blocks = found.filter(({ id }) => /^TS505[56]$/.test(id)).map(({ message }) => unmarked(message, root));
    for (const { path: named, text, source } of own ?? []) {
      const [path, bytes] = [await realPathOf(context, named), Buffer.from(unmarked(text, root))];
      const output = { path, bytes, digest: digestBytes(bytes), source, config: project.config };
      const other = outputs.get(path);
      const isConflict = typeof other === "object" && other.digest !== output.digest;
      outputs.set(path, sources.has(path) || isConflict || other === "refused" ? "refused" : (other ?? output));
      const quoted = `'${toAbsolute(root, named.replace(/\.map$/, ""))}'`;
      if (blocks.some((message) => message.includes(quoted))) outputs.set(path, "refused");
      else if (sources.has(path)) diagnostics.push(errorOf("output-overwrites-source", { output: path, source }));
      else if (isConflict)
        diagnostics.push(errorOf("output-conflict", { output: path, projects: [other.config, project.config] }));
    }
  }

  const changes = {
    writes: [] as Write[],
    kept: [] as Write[],
    removals: [] as RootPath[],
    released: [] as RootPath[],
  };
  for (const output of outputs.values())
    if (output !== "refused")
      changes[(await isOneOf(context, output.path, [output.digest])) ? "kept" : "writes"].push(output);
  const emitted = new Set(compiled.flatMap(({ project, outputs: own }) => (own ? project.config : [])));
  for (const [path, { config, source, digests }] of ledger.entries.files) {
    if (outputs.has(path)) continue;
    // A project that an error has stopped, or that this command does not cover, loses only what has no source.
    if (!emitted.has(config) && (await context.get(content, source)).kind === "file") continue;
    changes[(await isOneOf(context, path, digests)) ? "removals" : "released"].push(path);
  }
  return { ...changes, diagnostics };
}

/** Real paths. Another project's outputs are not among them. */
async function sourcesOf(context: Context, compiled: readonly Compiled[]): Promise<Set<RootPath>> {
  const paths = new Set(compiled.map(({ project }) => project.config));
  for (const { project, outputs } of compiled) {
    const files = outputs ? (await context.get(typeProgram, project.id)).files : [];
    for (const { path, digest, isRoot, isEmitted } of files)
      if (digest === undefined && (isRoot || isEmitted)) paths.add(path);
  }
  return new Set(await Promise.all([...paths].map((path) => realPathOf(context, path))));
}

async function realPathOf(context: Context, path: RootPath): Promise<RootPath> {
  const found = await context.get(locate, path);
  return found.kind === "absent"
    ? posix.join(await realPathOf(context, posix.dirname(path)), posix.basename(path))
    : found.real;
}
