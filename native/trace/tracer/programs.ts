// Tells whether a command runs Node, which can be traced, or some other program.

import { observePresence, observeRead, realOf, statOf } from "./disk.ts";
import { recordFirst, untracked } from "./log.ts";
import * as original from "./originals.ts";

export interface Command {
  readonly file: string;
  readonly args: readonly string[];
  readonly folder: string;
  readonly searchPath: string | undefined;
}

/** Words and quotes only: nothing that the shell would expand, redirect or run beside the first word. */
const SIMPLE_COMMAND = /^(?:[^"'`$\\;&|<>*?[\]{}()~#!\n]|"[^"`$\\]*"|'[^']*')+$/;
const FIRST_WORD = /^\s*(?:"([^"]+)"|'([^']+)'|([^\s"'=]+))(?:\s+(.*))?$/s;
const NODE_SHEBANG = /^#!\s*(?:\/usr\/bin\/env\s+(?:-S\s+)?(node)|(\/\S*\/node))(?:\s|$)/;
const SHELL = /(^|\/)(sh|bash|dash)$/;

const callersPath: string | undefined = original.variables.PATH;

/** Records the program that a command runs, and says whether the tracer will start in it. */
export function observeProgram(command: Command): boolean {
  const { file, args } = command;
  const [, double, single, bare, rest] = simpleCommand(command) ?? [];
  const inner = double ?? single ?? bare;
  // A shell's built-in, such as `exit`, is in no folder.
  if (inner !== undefined && find({ ...command, file: inner }) !== null) {
    return observeProgram({ ...command, file: inner, args: rest?.trim() ? [rest.trim()] : [] });
  }

  const path = find(command);
  const isNode = path !== null && realOf(path) === original.execPath;
  const [, searchedNode, namedNode] = (path === null || isNode ? undefined : NODE_SHEBANG.exec(firstLine(path))) ?? [];
  const interpreter = searchedNode ?? namedNode;
  const traced = isNode || interpreter !== undefined;
  const searched = !file.includes("/") && command.searchPath === callersPath;
  recordFirst({ kind: "program", name: file, path, searched, traced });
  if (path !== null && !isNode) observeRead(path);
  if (interpreter !== undefined) return observeProgram({ ...command, file: interpreter, args: [] });
  if (isNode && args.some((word) => /(^|\s)--run\b/.test(word)))
    untracked("starts `node --run`, whose shell cannot be traced");
  // Node answers these before any preload.
  return isNode && !/^(-v|--version|-h|--help|--v8-options)$/.test(args[0] ?? "");
}

function simpleCommand({ file, args }: Command): RegExpExecArray | null {
  const [flag, text = ""] = args;
  const simple = SHELL.test(file) && flag === "-c" && args.length === 2 && SIMPLE_COMMAND.test(text);
  return simple ? FIRST_WORD.exec(text) : null;
}

function find({ file, folder, searchPath }: Command): string | null {
  const folders = file.includes("/") ? [""] : (searchPath ?? "/usr/bin:/bin").split(original.delimiter);
  for (const candidate of folders.map((each) => original.resolve(folder, each, file))) {
    // The caller's own `PATH` is searched again when the footprint is checked, since it differs between terminals.
    if (file.includes("/") ? candidate !== original.execPath : searchPath !== callersPath) observePresence(candidate);
    const stats = statOf(candidate);
    if (stats?.isFile() && (stats.mode & 0o111 || file.includes("/"))) return candidate;
  }
  return null;
}

function firstLine(path: string): string {
  const bytes = Buffer.alloc(256);
  try {
    const descriptor = original.openSync(path, "r");
    original.readSync(descriptor, bytes, 0, bytes.length, 0);
    original.closeSync(descriptor);
  } catch {
    // A program may be executable and not readable, and is then no script.
  }
  return bytes.toString("latin1");
}
