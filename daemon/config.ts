// Reads `dever.config.json` into plain data with every default filled in.

import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Node, ParseError } from "jsonc-parser";
import picomatch from "picomatch";
import * as z from "zod";
import { Failure } from "../native/failure.ts";

const RUNNERS = ["node", "vitest", "jest", "mocha"] as const;
const PRECISIONS = ["function", "module", "bytes"] as const;
const VERSION = 1;
const MAX_TIMER_MS = 2 ** 31 - 1;

export type RunnerName = (typeof RUNNERS)[number];
export type Precision = (typeof PRECISIONS)[number];

export interface Suite {
  /** Where it runs: a folder, or a glob of packages, to which `include` and `exclude` are relative. Absent for the root. */
  readonly folder?: string;
  /** Undefined: the script says which. */
  readonly runner: RunnerName | undefined;
  readonly script: string;
  readonly include: string[];
  readonly exclude: string[];
  readonly nodeOptions: string[];
  /** False: the files are one unit, and the runner's command runs as it is. */
  readonly isolate?: boolean;
}

export interface DeclaredInputs {
  readonly tests: string[];
  readonly files: string[];
  readonly programs: string[];
  readonly servers: string[];
  readonly env: string[];
}

export interface Config extends Suite {
  readonly version: typeof VERSION;
  /** Empty when the top-level keys describe the only suite. */
  readonly suites: Suite[];
  readonly steps: boolean;
  readonly inputs: DeclaredInputs[];
  readonly alwaysRun: string[];
  readonly addons: string[];
  readonly env: { readonly ignore: string[] };
  readonly locks: Record<string, string[]>;
  readonly precision: Precision | Record<string, Precision>;
  readonly tsconfig: Record<"check" | "build", string[]>;
  readonly expiryDays: number;
  readonly timeoutMs: number;
  readonly storeLimitMb: number;
}

/** `text` is undefined when the project has no configuration file. */
export function parseConfig(text: string | undefined): Config {
  const written = text === undefined ? {} : validate(text.replace(/^\uFEFF/, ""));
  const top = inherit(written, { runner: undefined, script: "test", include: [], exclude: [], nodeOptions: [] });
  return {
    ...top,
    version: VERSION,
    suites: (written.suites ?? []).map((suite) => inherit(suite, top)),
    steps: written.steps ?? true,
    inputs: (written.inputs ?? []).map(({ tests, files, programs = [], servers = [], env = [] }) => ({
      tests: globList(tests),
      files: globList(files),
      programs,
      servers,
      env,
    })),
    alwaysRun: globList(written.alwaysRun),
    addons: globList(written.addons),
    env: { ignore: written.env?.ignore ?? [] },
    locks: Object.fromEntries(Object.entries(written.locks ?? {}).map(([lock, tests]) => [lock, globList(tests)])),
    precision: normalisePrecision(written.precision ?? "function"),
    tsconfig: { check: pathList(written.tsconfig?.check), build: pathList(written.tsconfig?.build) },
    expiryDays: written.expiryDays ?? 7,
    timeoutMs: written.timeoutMs ?? 600_000,
    storeLimitMb: written.storeLimitMb ?? 1024,
  };
}

export function configJsonSchema(): object {
  return z.toJSONSchema(schema, { target: "draft-7", io: "input" });
}

/** An override selects the suites with that script. If none has it, the top-level keys apply to it. */
export function suitesOf(config: Config, scriptOverride?: string): Suite[] {
  const chosen = config.suites.filter(({ script }) => script === (scriptOverride ?? script));
  return chosen.length > 0 ? chosen : [inherit({ script: scriptOverride }, config)];
}

const precisionRules = new WeakMap<object, { matches: picomatch.Matcher; precision: Precision }[]>();

/** `path` is relative to the root, with `/`. */
export function precisionOf(config: Config, path: string): Precision {
  if (typeof config.precision === "string") return config.precision;
  const rules =
    precisionRules.get(config.precision) ??
    Object.entries(config.precision).map(([glob, precision]) => ({
      matches: picomatch(glob, { dot: true }),
      precision,
    }));
  precisionRules.set(config.precision, rules);
  return rules.findLast(({ matches }) => matches(path))?.precision ?? "function";
}

const word = z.string().min(1, "must not be empty");
const names = z.array(word, "must be a list of names");
const glob = word.regex(/^(?!!?(?:\.[\\/]+)*$)/, 'names no file; write "**" for every file');
const globs = z.union([glob, z.array(glob)], "must be a glob or a list of globs");
const server = z
  .string()
  .regex(
    /^(?:(?:\[[\da-fA-F:.]+\]|[^\s:/]+):(?:\d{1,5}|\*)|[^:]*\/[^:]+)$/,
    'must be "host:port", as "localhost:5432" or "localhost:*", or the path of a socket, as "./db.sock"',
  );
const precisionWord = z.enum(PRECISIONS);

const suiteKeys = {
  runner: z.enum(RUNNERS, `must be ${choices(RUNNERS)}`).describe("The test runner. By default the script says which."),
  script: word.describe('The script in package.json that defines the full run. Default: "test".'),
  include: globs.describe("The test files."),
  exclude: globs.describe("Files that are not tests."),
  nodeOptions: z
    .array(word, 'must be a list with one argument each, as ["--import", "tsx"]')
    .describe("Arguments for Node in each test process."),
  isolate: z.boolean().describe("False where the test files share state. The suite then runs whole. Default: true."),
};
const folder = word
  .regex(/^(?![\\/!])(?!(?:.*[\\/])?\.\.(?:[\\/]|$))/, 'must lie in the root, as "packages/api" or "packages/*"')
  .describe("The folder whose package.json has the script, or a glob of packages. Default: the root.");
const suiteSchema = z.strictObject({ folder, ...suiteKeys }).partial();

const inputsSchema = z.strictObject({
  tests: globs.describe("The test files that this entry is about."),
  files: globs.describe("Files that their programs and servers depend on.").optional(),
  programs: names.describe("Programs other than Node that they start. Each is observed by content.").optional(),
  servers: z.array(server).describe('Servers that they use: "host:port", "host:*" or the path of a socket.').optional(),
  env: names.describe("Variables that their programs and servers depend on.").optional(),
});

const envSchema = z.strictObject({
  ignore: names.describe("Left out when a test copies or lists the whole environment. `*` is allowed.").optional(),
});

const configs = z.union([word, z.array(word)], "must be a path or a list of paths");
const tsconfigSchema = z.strictObject({
  check: configs.describe("What `check` starts from.").optional(),
  build: configs.describe("What `build` starts from.").optional(),
});

const schema = z
  .strictObject({
    $schema: z.string().describe("Where editors find this schema."),
    version: z.literal(VERSION, `must be ${VERSION}`).describe("The version of this format."),
    ...suiteKeys,
    suites: z.array(suiteSchema).describe("Several scripts or runners. Each inherits the top-level keys."),
    steps: z.boolean().describe("Whether the script's other steps run. Default: true."),
    inputs: z.array(inputsSchema).describe("What untracked tests depend on, so that their verdicts can be reused."),
    alwaysRun: globs.describe("Test files that are never skipped."),
    addons: globs.describe("Native addons that count by package content: package names, or globs of .node files."),
    env: envSchema.describe("How the environment is observed."),
    locks: z.record(word, globs).describe("For each lock name, the test files that must not overlap."),
    precision: z
      .union([precisionWord, z.record(glob, precisionWord)], `must be ${choices(PRECISIONS)}, or map globs to those`)
      .describe('How finely code is observed: one word, or one for each glob (last match wins). Default: "function".'),
    tsconfig: tsconfigSchema.describe(
      "TypeScript configurations or their folders, in place of the ones that Dever finds.",
    ),
    expiryDays: z.number().positive().describe("Days for which a verdict is reused. Default: 7."),
    timeoutMs: z.int().positive().max(MAX_TIMER_MS).describe("Time limit for one test file. Default: 600000."),
    storeLimitMb: z.int().positive().describe("Size limit of the store. Default: 1024."),
  })
  .partial()
  .meta({ title: "dever.config.json", description: "Configuration of Dever, the incremental test daemon." });

/** The keys of each object in the file, by the key that holds it. */
const KNOWN_KEYS: Record<string, object> = {
  "": schema.shape,
  suites: suiteSchema.shape,
  inputs: inputsSchema.shape,
  env: envSchema.shape,
  tsconfig: tsconfigSchema.shape,
};

type Written = z.infer<typeof schema>;

function validate(text: string): Written {
  const tree = readTree(text);
  if (tree === undefined) return {};
  const version = findNodeAtLocation(tree, ["version"]);
  // Before the keys are checked: a later format has keys that this one does not know.
  if (version?.type === "number" && Number(version.value) > VERSION) {
    const problem = `version ${String(version.value)} is later than this Dever reads (${VERSION}). Upgrade dever-client.`;
    throw invalid(text, version.offset, problem);
  }
  const result = schema.safeParse(getNodeValue(tree));
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also shows as a missing one, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  throw issue === undefined ? result.error : explain(issue, tree, text);
}

function readTree(text: string): Node | undefined {
  if (text.includes("\0")) throw invalid(text, 0, "the file is not UTF-8 text. Save it as UTF-8.");
  try {
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first !== undefined) {
      const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      throw invalid(text, first.offset, `syntax error (${cause.toLowerCase()}). Correct the JSON there.`);
    }
    if (tree !== undefined) refuseDuplicates(tree, text, 0);
    return tree;
  } catch (error) {
    throw error instanceof RangeError ? invalid(text, 0, TOO_DEEP) : error;
  }
}

const MAX_DEPTH = 64;
const TOO_DEEP = "values are nested too deeply. Remove the extra brackets.";

function refuseDuplicates(node: Node, text: string, depth: number): void {
  if (depth > MAX_DEPTH) throw invalid(text, node.offset, TOO_DEEP);
  const seen = new Set<string>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key = String(child.children?.[0]?.value);
      if (seen.has(key)) throw invalid(text, child.offset, `duplicate key "${key}". Keep one of the two.`);
      // Zod passes over this key in silence.
      if (key === "__proto__") throw invalid(text, child.offset, `"${key}" cannot be a key. Rename or remove it.`);
      seen.add(key);
    }
    refuseDuplicates(child, text, depth + 1);
  }
}

function explain(issue: z.core.$ZodIssue, tree: Node, text: string): Failure {
  const path = issue.path.filter((segment) => typeof segment !== "symbol");
  const name = z.core.toDotPath(path);
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const offset = findNodeAtLocation(tree, [...path, key])?.parent?.offset ?? 0;
    const problem = `unknown key "${key}"${name === "" ? "" : ` in ${name}`}. ${suggest(key, String(path[0] ?? ""))}`;
    return invalid(text, offset, problem);
  }
  if (path.length === 0) return invalid(text, tree.offset, 'the file must hold one object, as { "runner": "node" }.');
  const node = findNodeAtLocation(tree, path);
  if (node === undefined) {
    return invalid(text, findNodeAtLocation(tree, path.slice(0, -1))?.offset ?? 0, `${name} is missing. Add it.`);
  }
  const found = text.slice(node.offset, node.offset + Math.min(node.length, 60)).replace(/\s+/g, " ");
  return invalid(text, node.offset, `${name} is ${found}, but it ${requirement(issue)}.`);
}

function requirement(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_type" && !issue.message.startsWith("must")) {
    const kinds: Record<string, string> = {
      array: "a list",
      boolean: "true or false",
      int: "a whole number",
      object: "an object",
      record: "an object",
    };
    return `must be ${kinds[issue.expected] ?? `a ${issue.expected}`}`;
  }
  if (issue.code === "too_small" && issue.origin !== "string") return `must be more than ${issue.minimum}`;
  if (issue.code === "too_big") return `must be at most ${issue.maximum}`;
  if (issue.code === "invalid_key") return "must have a key that is not empty";
  return issue.message;
}

function suggest(key: string, holder: string): string {
  if (holder === "" && key === "env.ignore") return 'Write it as "env": { "ignore": [...] }.';
  if (holder === "" && key === "folder") return 'Write it as "suites": [{ "folder": ... }].';
  if (holder !== "" && Object.hasOwn(schema.shape, key)) return `"${key}" belongs at the top level.`;
  const far = (known: string): number => distance(known.toLowerCase(), key.toLowerCase());
  const [nearest] = Object.keys(KNOWN_KEYS[holder] ?? schema.shape).toSorted((a, b) => far(a) - far(b));
  return `The nearest known key is "${nearest}".`;
}

function invalid(text: string, offset: number, problem: string): Failure {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return new Failure(
    "invalid-config",
    `dever.config.json:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${problem}`,
  );
}

function choices(words: readonly string[]): string {
  return words.map((choice) => `"${choice}"`).join(" or ");
}

function inherit(own: z.infer<typeof suiteSchema>, parent: Suite): Suite {
  const place = normaliseGlob(own.folder ?? ".").replace(/\/+$/, "") || ".";
  return {
    ...(place !== "." && { folder: place }),
    runner: own.runner ?? parent.runner,
    script: own.script ?? parent.script,
    include: globList(own.include ?? (place === "." ? parent.include : [])),
    exclude: globList(own.exclude ?? (place === "." ? parent.exclude : [])),
    nodeOptions: own.nodeOptions ?? parent.nodeOptions,
    ...((own.isolate ?? parent.isolate) === false ? { isolate: false } : {}),
  };
}

function normalisePrecision(precision: Config["precision"]): Config["precision"] {
  if (typeof precision === "string") return precision;
  const rules = new Map<string, Precision>();
  for (const [pattern, value] of Object.entries(precision)) {
    // Two spellings of one glob: the later one keeps its later place.
    rules.delete(normaliseGlob(pattern));
    rules.set(normaliseGlob(pattern), value);
  }
  return Object.fromEntries(rules);
}

function globList(written: string | string[] | undefined): string[] {
  return [written ?? []].flat().map(normaliseGlob);
}

function pathList(written: string | string[] | undefined): string[] {
  return [written ?? []].flat().map((path) => posix.join(path.replaceAll("\\", "/"), ".").replace(/\/$/, ""));
}

function normaliseGlob(pattern: string): string {
  return pattern.replaceAll("\\", "/").replace(/^(!?)(?:\.\/+)+/, "$1");
}
