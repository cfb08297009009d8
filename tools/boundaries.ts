// Checks what each folder of the product may import and use: `tsx tools/boundaries.ts [ROOT]`.

import { isBuiltin } from "node:module";
import type { Node } from "oxc-parser";
import { argv, fs, glob, path } from "zx";
import { importedBy, isPropertyName, lineAt, parse, stringOf, walk } from "./syntax.ts";

/** What each folder may import beside itself. The first that holds a file is its folder. */
const mayImport: ReadonlyMap<string, readonly string[]> = new Map([
  ["compiler-db/", []],
  ["native/", ["compiler-db/"]],
  ["snapshots/", ["compiler-db/"]],
  ["daemon/protocol/", []],
  ["daemon/", ["compiler-db/", "native/", "snapshots/"]],
  ["client/", ["daemon/protocol/"]],
]);

/** In `compiler-db/`, only the engine touches the outside, for its store. The rest reads it through inputs. */
const pureFile: RegExp = /^compiler-db\/(?!engine\/)/;
const pureBuiltin: RegExp = /^(node:)?(assert|buffer|crypto|events|path|url|util)(\/|$)/;
const impurePackage: RegExp = /^(chokidar|get-tsconfig|lmdb|oxc-\w+|pino|proper-lockfile|ws|zx)(\/|$)/;
const impureGlobals: ReadonlySet<string> = new Set(["process", "Date", "performance", "fetch", "global", "globalThis"]);

const root: string = path.resolve(argv._[0] ?? path.join(import.meta.dirname, ".."));
const files: readonly string[] = await glob(
  [...mayImport.keys()].map((folder) => `${folder}**/*.{ts,tsx,mts,cts,js,mjs,cjs}`),
  { cwd: root },
);
const violations: readonly string[] = files.toSorted().flatMap(violationsIn);
for (const violation of violations) console.error(violation);
if (violations.length > 0) process.exitCode = 1;

function violationsIn(file: string): string[] {
  const text = fs.readFileSync(path.join(root, file), "utf8");
  const program = parse(file, text);
  if (!program) return [`${file}:1: has a syntax error`];
  const found: string[] = [];
  walk(program, (node, [parent]) => {
    const source = importedBy(node);
    const fault = source ? importFault(file, stringOf(source)) : globalFault(file, node, parent);
    if (fault) found.push(`${file}:${lineAt(text, node.start)}: ${fault}`);
  });
  return found;
}

function importFault(file: string, specifier: string | undefined): string | undefined {
  const [folder = "", others = []] = [...mayImport].find(([name]) => file.startsWith(name)) ?? [];
  if (specifier === undefined) {
    // Only `native/` loads the user's code, which no literal can name.
    return folder === "native/" ? undefined : `${folder} may not import a computed name`;
  }
  if (specifier.startsWith(".")) {
    const target = path.posix.join(path.posix.dirname(file), specifier);
    const allowed = target === "package.json" || [folder, ...others].some((name) => target.startsWith(name));
    return allowed ? undefined : `${folder} may not import ${target}`;
  }
  if (/^(dever-client(\/|$)|[/#]|file:)/.test(specifier)) return `${specifier} must be imported by a relative path`;
  const impure = isBuiltin(specifier) ? !pureBuiltin.test(specifier) : impurePackage.test(specifier);
  return impure && pureFile.test(file) ? `may not import ${specifier}: read the outside through an input` : undefined;
}

function globalFault(file: string, node: Node, parent: Node | undefined): string | undefined {
  if (node.type !== "Identifier" || !impureGlobals.has(node.name) || !pureFile.test(file)) return undefined;
  return isPropertyName(node, parent) ? undefined : `may not use ${node.name}: read the outside through an input`;
}
