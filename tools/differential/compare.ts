// Sets Dever's diagnostics and outputs against those of `tsc` in a folder that has only the sources.

import { spawnSync } from "node:child_process";
import { fs, path } from "zx";
import type { CompileReport } from "../../daemon/protocol/diagnostics.ts";

export interface Outcome {
  /** Each as `tsc --pretty false` prints it. */
  readonly diagnostics: readonly string[];
  readonly files: ReadonlyMap<string, string>;
}

export function runTsc(compiler: string, folder: string, words: readonly string[]): Outcome {
  const all = [path.join(compiler, "bin/tsc"), ...words, "--pretty", "false"];
  const { stdout, stderr, status } = spawnSync(process.execPath, all, {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (stderr !== "" || (status !== 0 && stdout === "")) throw new Error(`tsc ended with ${status}: ${stderr}`);
  const printed = stdout.replaceAll("\r\n", "\n").split(/\n(?! )/);
  return outcomeOf(folder, printed.filter(Boolean));
}

export function outcomeOfReport(folder: string, { diagnostics }: CompileReport): Outcome {
  const printed = diagnostics.map(
    ({ id, severity, message, span }) =>
      `${span ? `${span.path}(${span.line},${span.column}): ` : ""}${severity} ${id}: ${message}`,
  );
  return outcomeOf(folder, printed);
}

export function diagnosticDifferences(dever: Outcome, tsc: Outcome): string[] {
  return [
    ...dever.diagnostics.filter((each) => !tsc.diagnostics.includes(each)).map((each) => `only Dever: ${each}`),
    ...tsc.diagnostics.filter((each) => !dever.diagnostics.includes(each)).map((each) => `only tsc: ${each}`),
  ];
}

export function fileDifferences(dever: Outcome, tsc: Outcome): string[] {
  const shown = (bytes: string | undefined): string =>
    bytes === undefined ? "nothing" : JSON.stringify(bytes.slice(0, 600));
  return [...new Set([...dever.files.keys(), ...tsc.files.keys()])]
    .filter((name) => dever.files.get(name) !== tsc.files.get(name))
    .map((name) => `${name}: Dever has ${shown(dever.files.get(name))}, and tsc ${shown(tsc.files.get(name))}`);
}

function outcomeOf(folder: string, printed: readonly string[]): Outcome {
  const files = filesIn(folder).map((name) => [path.relative(folder, name), fs.readFileSync(name, "latin1")] as const);
  return { diagnostics: printed.map((each) => each.replaceAll(folder, "ROOT")), files: new Map(files) };
}

function filesIn(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    if (/^(node_modules|\.git)$|\.tsbuildinfo$/.test(entry.name)) return [];
    return entry.isDirectory() ? filesIn(name) : entry.isFile() ? [name] : [];
  });
}
