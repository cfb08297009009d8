// Finds the files worth editing from the tests' own text, without asking Dever.

import { ResolverFactory } from "oxc-resolver";
import { fs, glob, path } from "zx";
import { codeFile, importedBy, parse, stringOf, walk } from "../syntax.ts";

export interface Target {
  readonly path: string;
  readonly role: "source" | "helper" | "data";
  readonly text: string;
}

const largestBytes: number = 1024 * 1024;
const testFolder: RegExp = /(^|\/)(tests?|__tests__|specs?|fixtures?)\//;

/** What the tests import or name in a string, and so on from there. Built files are left out, and so are links, which can lead out of the copy. */
export async function findTargets(root: string, tests: readonly string[]): Promise<Target[]> {
  const all = await glob("**", { cwd: root, ignore: ["**/node_modules", "{dist,build}"], followSymbolicLinks: false });
  const own = new Set(all.filter((file) => fs.statSync(path.join(root, file)).size <= largestBytes));
  const byName = new Map<string, string[]>();
  for (const file of own) byName.set(path.basename(file), [...(byName.get(path.basename(file)) ?? []), file]);
  const resolver = new ResolverFactory({
    conditionNames: [...sourceConditions(root), "node", "import", "require"],
    extensions: [".js", ".ts", ".tsx", ".jsx", ".json"],
    extensionAlias: { ".js": [".js", ".ts", ".tsx"], ".mjs": [".mjs", ".mts"], ".cjs": [".cjs", ".cts"] },
    ...(own.has("tsconfig.json") ? { tsconfig: { configFile: path.join(root, "tsconfig.json") } } : {}),
  });

  const reached = new Set(tests.filter((test) => own.has(test)));
  const targets: Target[] = [];
  for (const file of reached) {
    const text = fs.readFileSync(path.join(root, file), "utf8");
    if (/[\0\uFFFD]/.test(text)) continue;
    const program = codeFile.test(file) ? parse(file, text) : undefined;
    const role = !program ? "data" : testFolder.test(file) ? "helper" : "source";
    if (!tests.includes(file)) targets.push({ path: file, role, text });
    if (!program) continue;
    walk(program, (node, [parent]) => {
      const name = stringOf(node);
      if (!name) return;
      const isPath = /^\.\.?\/./.test(name) || (parent !== undefined && importedBy(parent) === node);
      const resolved = isPath ? resolver.sync(path.join(root, path.dirname(file)), name).path : undefined;
      const found = resolved ? [path.relative(root, resolved)] : (byName.get(path.basename(name)) ?? []);
      // Outside the tests' folders, only a data file with an extension is likely to be meant by its name alone.
      const likely = found.filter(
        (other) => resolved || testFolder.test(other) || (path.extname(other) !== "" && !codeFile.test(other)),
      );
      for (const other of likely) if (own.has(other)) reached.add(other);
    });
  }
  return targets.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** A package whose tests import it by name often leads them to its sources with an export condition of its own. */
function sourceConditions(root: string): string[] {
  const manifest = path.join(root, "package.json");
  const text = fs.existsSync(manifest) ? fs.readFileSync(manifest, "utf8") : "";
  return [...text.matchAll(/"([^".][^"]*)":\s*"\.\/[^"]*(?<!\.d)\.[cm]?tsx?"/g)].flatMap(([, name]) => name ?? []);
}
