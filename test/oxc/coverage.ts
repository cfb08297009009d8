// Runs CommonJS texts under V8's precise coverage, in a process of their own, as the tracer would.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

export interface Run {
  /** `module.exports` as JSON, then the error that the text threw. */
  result: string;
  ranges: [number, number][];
}

/** This Node, and those named in `DEVER_TEST_NODES`, separated by commas. */
export const nodePaths = [process.execPath, ...(process.env.DEVER_TEST_NODES ?? "").split(",").filter(existsSync)];

const script = `
const session = new (require("node:inspector").Session)();
session.connect();
session.post("Profiler.enable");
session.post("Profiler.startPreciseCoverage", { callCount: false, detailed: false });
const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const kept = [];
const globals = new Set(Object.keys(globalThis));
const { parseInt: original } = globalThis;
const runs = texts.map((text, index) => {
  // Sloppy code leaks variables.
  for (const name of Object.keys(globalThis)) if (!globals.has(name)) delete globalThis[name];
  globalThis.parseInt = original;
  const module = { exports: {} };
  try {
    kept.push(require("node:vm").compileFunction(text, ["exports", "require", "module"], { filename: "text:" + index }));
    kept.at(-1)(module.exports, require, module);
    return { result: JSON.stringify(module.exports) ?? "undefined", ranges: [] };
  } catch (error) {
    return { result: JSON.stringify(module.exports) + " threw " + error.name, ranges: [] };
  }
});
session.post("Profiler.takePreciseCoverage", (error, { result }) => {
  for (const { url, functions } of result.filter(({ url }) => url.startsWith("text:"))) {
    const index = Number(url.slice(5));
    for (const { functionName, ranges: [{ startOffset, endOffset, count }] } of functions) {
      const isScript = functionName === "" && startOffset === 0 && endOffset === texts[index].length;
      if (count > 0 && !isScript && !/^<.*initializer>$/.test(functionName)) runs[index].ranges.push([startOffset, endOffset]);
    }
  }
});
process.stdout.write(JSON.stringify(runs));
`;

export function runCovered(texts: readonly string[], node = process.execPath): Run[] {
  const input = JSON.stringify(texts);
  return JSON.parse(execFileSync(node, ["-e", script], { input, encoding: "utf8", env: {}, maxBuffer: 2 ** 30 }));
}
