// Executes the external queries of the static import graph, in the parser's host.

import { readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { type Binding, type Context, digestBytes, execute, type Execution, read } from "../compiler-db/engine/index.ts";
import { content, type RootPath } from "../compiler-db/queries/disk.ts";
import { parse, type Parsed } from "../compiler-db/queries/imports.ts";
import { gatherCandidates, resolve, sourceExtensions } from "../compiler-db/queries/resolve.ts";
import type { Resolution, ResolveKey } from "../compiler-db/queries/resolve.ts";
import type { Parser } from "../native/oxc/parser.ts";
import { toAbsolute, toRootPath } from "../native/paths.ts";

export interface StaticOptions {
  /** A real path. */
  readonly root: string;
  readonly parser: Parser;
}

/** Files that import nothing, whatever they hold. */
const DATA = /\.(?:json[5c]?|ya?ml|toml|txt|md|csv|xml|node|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|mp[34])$/i;
const MAX_SOURCE_BYTES = 5 * 2 ** 20;

export function staticBindings(options: StaticOptions): Binding[] {
  return [
    execute(parse, (path, context) => parseFile(options, context, path)),
    execute(resolve, async (key, context) => ({ value: await resolveSpecifier(options, context, key) })),
  ];
}

async function parseFile(
  { root, parser }: StaticOptions,
  context: Context,
  path: RootPath,
): Promise<Execution<Parsed>> {
  if (DATA.test(path)) return { value: { imports: [], unbounded: null } };
  const known = await context.get(content, path);
  const unreadable = { imports: [], unbounded: "it cannot be read" };
  if (known.kind !== "file") return { value: unreadable };
  const bytes = readSource(toAbsolute(root, path));
  if (bytes === "gone") return { value: unreadable, reads: [read(content, path, { kind: "absent" })] };
  if (bytes === "large") return { value: { imports: [], unbounded: "it is larger than 5 MB" } };

  const { imports, unbounded, errors } = await parser.scan(path, bytes.toString());
  for (const error of errors) context.report(error);
  return { value: { imports, unbounded }, reads: [read(content, path, { ...known, digest: digestBytes(bytes) })] };
}

/**
 * The files come from the database alone. oxc reads the disk behind its back, so it only chooses among them: an
 * answer from a disk that has moved on, or by a rule that no trail follows, would otherwise be kept for ever.
 */
async function resolveSpecifier(
  { root, parser }: StaticOptions,
  context: Context,
  key: ResolveKey,
): Promise<Resolution> {
  const { specifier, mode } = key;
  if (specifier.startsWith("node:")) return { kind: "builtin", name: specifier };
  const { readings, files } = await gatherCandidates(context, key, isBuiltin(specifier));
  const [first] = files;
  if (first === undefined)
    return isBuiltin(specifier) ? { kind: "builtin", name: `node:${specifier}` } : { kind: "missing" };
  if (files.length === 1) return { kind: "file", path: first, alternatives: [] };

  const absolute = readings.map((reading) => ({ ...reading, from: toAbsolute(root, reading.from) }));
  const chosen = await parser.lookUp({ readings: absolute, mode, extensions: sourceExtensions });
  const path = files.find((file) => chosen !== null && file === toRootPath(root, chosen)) ?? first;
  return { kind: "file", path, alternatives: files.filter((file) => file !== path) };
}

function readSource(path: string): Buffer | "gone" | "large" {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "gone";
    return stats.size > MAX_SOURCE_BYTES ? "large" : readFileSync(path);
  } catch {
    return "gone";
  }
}
