// Loads TypeScript for a suite that has no loader of its own. Given to `--import`, it registers itself as the hooks.

import { readFileSync } from "node:fs";
import Module, { createRequire, type LoadHook, type ResolveHook } from "node:module";
import { dirname, isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { TsConfigResult } from "get-tsconfig";

const require = createRequire(import.meta.url);
const TYPESCRIPT = /\.[cm]?tsx?$/;
const NOT_FOUND = new Set(["ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT", "MODULE_NOT_FOUND"]);
const tsconfigs = new Map<string, unknown>();

if (!import.meta.url.endsWith("?hooks")) {
  process.setSourceMapsEnabled(true);
  Module.register(`${import.meta.url}?hooks`);
  hookRequire();
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const importer = context.parentURL?.startsWith("file:") ? fileURLToPath(context.parentURL) : "";
  let failure: unknown;
  for (const candidate of candidatesFor(specifier, importer)) {
    try {
      return await next(
        candidate !== specifier && isAbsolute(candidate) ? pathToFileURL(candidate).href : candidate,
        context,
      );
    } catch (error) {
      failure = keepSearching(error, candidate === specifier ? undefined : failure);
    }
  }
  throw failure;
};

export const load: LoadHook = async (url, context, next) => {
  const path = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (!TYPESCRIPT.test(path)) return next(url, context);
  const { source } = await next(url, { ...context, format: "module" });
  const code = transform(path, typeof source === "string" ? source : new TextDecoder().decode(source));
  // Without a source, Node hands the file to `require`.
  return isCommonJs(path, code) ? { format: "commonjs", shortCircuit: true } : { format: "module", source: code };
};

function hookRequire(): void {
  for (const extension of [".ts", ".cts", ".mts", ".tsx"]) {
    // Not enumerable, so that only a TypeScript importer finds these without their extension.
    const value = (module: Module, path: string): unknown =>
      Reflect.apply(Reflect.get(module, "_compile"), module, [transform(path, readFileSync(path, "utf8")), path]);
    Object.defineProperty(Reflect.get(Module, "_extensions"), extension, { value, writable: true, configurable: true });
  }
  const original = Reflect.get(Module, "_resolveFilename");
  Reflect.set(
    Module,
    "_resolveFilename",
    (specifier: string, parent: Module | undefined, ...rest: unknown[]): unknown => {
      let failure: unknown;
      for (const candidate of candidatesFor(specifier, parent?.filename ?? "")) {
        try {
          return Reflect.apply(original, Module, [candidate, parent, ...rest]);
        } catch (error) {
          failure = keepSearching(error, candidate === specifier ? undefined : failure);
        }
      }
      throw failure;
    },
  );
}

/** What TypeScript lets a specifier mean: an alias, a source behind its output's name, or a name with no extension. */
function candidatesFor(specifier: string, importer: string): string[] {
  if (!TYPESCRIPT.test(importer) || Module.isBuiltin(specifier)) return [specifier];
  const spellings = (path: string): string[] =>
    /\.[cm]?js$/.test(path)
      ? [path.replace(/js$/, "ts"), path.replace(/js$/, "tsx"), path]
      : ["", ".ts", ".tsx", ".js", "/index.ts", "/index.tsx", "/index.js"].map((ending) => path + ending);
  if (/^\.\.?(\/|$)/.test(specifier)) return spellings(specifier);
  const tsconfig = tsconfigOf(importer);
  const aliases = (tsconfig && tsconfigReader().createPathsMatcher(tsconfig)?.(specifier)) ?? [];
  return [...aliases.flatMap(spellings), specifier];
}

function keepSearching(error: unknown, earlier: unknown): unknown {
  if (error instanceof Error && "code" in error && NOT_FOUND.has(String(error.code))) return earlier ?? error;
  throw error;
}

function transform(path: string, source: string): string {
  const { transformSync } = require("oxc-transform") as typeof import("oxc-transform");
  const options = tsconfigOf(path)?.config.compilerOptions ?? {};
  const assignsFields = options.useDefineForClassFields === false;
  const { code, map, errors } = transformSync(path, source, {
    sourcemap: true,
    sourceType: path.endsWith(".cts") ? "commonjs" : path.endsWith(".mts") ? "module" : "unambiguous",
    target: `node${process.versions.node}`,
    assumptions: { setPublicClassFields: assignsFields },
    decorator: { legacy: options.experimentalDecorators, emitDecoratorMetadata: options.emitDecoratorMetadata },
    jsx: {
      runtime: options.jsx === "react" ? "classic" : "automatic",
      ...(options.jsx === "react"
        ? { pragma: options.jsxFactory, pragmaFrag: options.jsxFragmentFactory }
        : { importSource: options.jsxImportSource }),
    },
    typescript: {
      onlyRemoveTypeImports: options.verbatimModuleSyntax,
      removeClassFieldsWithoutInitializer: assignsFields,
    },
  });
  const error = errors.find(({ severity }) => String(severity) === "Error");
  if (error) {
    const lines = Buffer.from(source)
      .toString("utf8", 0, error.labels[0]?.start ?? 0)
      .split("\n");
    throw new SyntaxError(`\n${path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${error.message}`);
  }
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString("base64")}`;
}

/** As Node decides for JavaScript with no `type`: it is CommonJS if it compiles as that, and uses what only that has. */
function isCommonJs(path: string, code: string): boolean {
  if (/\.[cm]ts$/.test(path)) return path.endsWith(".cts");
  try {
    process.getBuiltinModule("node:vm").compileFunction(code, ["exports", "require", "module"]);
    return /\b(require|exports|module|__dirname|__filename)\b/.test(code);
  } catch {
    return false;
  }
}

function tsconfigOf(path: string): TsConfigResult | null {
  return tsconfigReader().getTsconfig(dirname(path), "tsconfig.json", tsconfigs);
}

/** Loaded on first use, since the main thread of most tests never needs it. */
function tsconfigReader(): typeof import("get-tsconfig") {
  return require("get-tsconfig") as typeof import("get-tsconfig");
}
