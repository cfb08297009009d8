// The kinds of edit that the diff test makes, dealt from a seeded deck so that none repeats before all have come.

import { posix } from "node:path";
import { applyEdits, type JSONPath, modify, parse } from "jsonc-parser";
import type { RootPath } from "../../compiler-db/queries/disk.ts";
import type { Editor } from "./editor.ts";
import { shuffled } from "./lots.ts";
import * as probe from "./probe.ts";

interface Turn {
  readonly editor: Editor;
  /** The editable sources, in this turn's seeded order. */
  readonly sources: readonly RootPath[];
  readonly index: number;
}

/** Says what it did, or nothing if it found no subject. */
type Edit = (turn: Turn) => string | undefined;

const BODY = /(?:\bfunction\b[^{};]*|=>\s*)\{/;
const IMPORT = /^(?:(?:const|let|var) .*\brequire ?\(["'].*\)|import .*["']);?\r?$/m;
const DIGIT = /(?<![\w.])[1-9]\b/;

const EDITS: readonly Edit[] = [
  (turn) => rewrite(turn, "a comment", /$/, `\n// edit ${turn.index}\n`),
  (turn) => rewrite(turn, "a changed function body", BODY, `$& void ${turn.index};`),
  (turn) => rewrite(turn, "a removed import", IMPORT, ""),
  (turn) => rewrite(turn, "a syntax error", /$/, "\nconst = (;\n"),
  addImport,
  deleteFile,
  renameFile,
  restoreFiles,
  takeOverResolution,
  switchType,
  (turn) => setJson(turn, "package.json", ["imports", probe.PROBE_SUBPATH], `./${someFile(turn)}`),
  (turn) => setJson(turn, "tsconfig.json", ["compilerOptions", "paths", probe.PROBE_ALIAS], [`./${someFile(turn)}`]),
  moveLink,
  keepStamp,
];

/** Makes the sequence's edit with this index, and says what it was. */
export function makeEdit(editor: Editor, seed: number, index: number): string {
  const turn = { editor, index, sources: shuffled(editor.sources, [seed, "sources", index]) };
  const deck = shuffled(EDITS, [seed, "deck", Math.floor(index / EDITS.length)]);
  return deck[index % EDITS.length]?.(turn) ?? moveLink(turn);
}

function rewrite({ editor, sources }: Turn, what: string, pattern: RegExp, replacement: string): string | undefined {
  const path = sources.find((each) => pattern.test(editor.read(each)));
  if (path === undefined) return undefined;
  editor.write(path, editor.read(path).replace(pattern, replacement));
  return `${what} in ${path}`;
}

function addImport({ editor, sources: [path, target = probe.PROBE_OTHER] }: Turn): string | undefined {
  if (path === undefined) return undefined;
  const specifier = `./${posix.relative(posix.dirname(path), target)}`;
  editor.write(path, `${editor.read(path)}\n;import(${JSON.stringify(specifier)});\n`);
  return `a new import in ${path}`;
}

function deleteFile({ editor, sources: [path] }: Turn): string | undefined {
  if (path === undefined) return undefined;
  editor.remove(path);
  return `deleting ${path}`;
}

function renameFile({ editor, sources: [path] }: Turn): string | undefined {
  if (path === undefined) return undefined;
  editor.rename(path, posix.join(posix.dirname(path), `renamed-${posix.basename(path)}`));
  return `renaming ${path}`;
}

function restoreFiles({ editor }: Turn): string | undefined {
  const { changed } = editor;
  for (const path of changed) editor.restore(path);
  return changed.length > 0 ? `restoring ${changed.join(", ")}` : undefined;
}

/** A file displaces a folder's index, and TypeScript displaces the JavaScript of the same name. */
function takeOverResolution({ editor, sources, index }: Turn): string {
  const twins = sources.filter((path) => /\.[cm]?js$/.test(path)).map((path) => path.replace(/js$/, "ts"));
  const paths = [probe.PROBE_SHADOW, ...twins.slice(0, 1)];
  for (const path of paths) editor.write(path, `globalThis.edit = ${index};\n`);
  return `taking over a resolution with ${paths.join(" and ")}`;
}

function switchType(turn: Turn): string {
  const manifest: unknown = parse(turn.editor.read("package.json"));
  const isModule = typeof manifest === "object" && manifest !== null && Reflect.get(manifest, "type") === "module";
  return setJson(turn, "package.json", ["type"], isModule ? "commonjs" : "module");
}

function moveLink(turn: Turn): string {
  const target = someFile(turn);
  turn.editor.link(probe.PROBE_LINK, posix.relative(probe.PROBE_FOLDER, target));
  return `linking ${probe.PROBE_LINK} to ${target}`;
}

/** An unchanged file has a whole number of seconds for its time, which can be put back exactly. */
function keepStamp({ editor, sources }: Turn): string | undefined {
  const path = sources.find((each) => !editor.changed.includes(each) && DIGIT.test(editor.read(each)));
  if (path === undefined) return undefined;
  editor.writeKeepingTime(path, editor.read(path).replace(DIGIT, "0"));
  return `a change that keeps the size and time of ${path}`;
}

function someFile({ sources: [path = probe.PROBE_OTHER] }: Turn): RootPath {
  return path;
}

function setJson({ editor }: Turn, path: RootPath, field: JSONPath, value: unknown): string {
  const withField = (text: string): string => applyEdits(text, modify(text, field, value, {}));
  let text: string;
  try {
    text = withField(editor.read(path));
  } catch {
    // The file holds something other than an object on the way to the field.
    text = withField("{}");
  }
  editor.write(path, text);
  return `setting ${field.join(".")} in ${path}`;
}
