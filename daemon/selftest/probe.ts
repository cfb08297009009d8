// A few modules that each copy gains, so that every query and every kind of edit has a subject in any project.

export const PROBE_FOLDER = "dever-selftest";
export const PROBE_ENTRY: string = `${PROBE_FOLDER}/entry.js`;
export const PROBE_TARGET: string = `${PROBE_FOLDER}/target/index.js`;
export const PROBE_OTHER: string = `${PROBE_FOLDER}/other.js`;

/** The entry imports these, and none is there until an edit supplies it. */
export const PROBE_SHADOW: string = `${PROBE_FOLDER}/target.js`;
export const PROBE_LINK: string = `${PROBE_FOLDER}/linked.js`;
export const PROBE_SUBPATH = "#dever-selftest";
export const PROBE_ALIAS = "@dever-selftest/alias";

export const probeFiles: Readonly<Record<string, string>> = {
  [PROBE_ENTRY]: [
    `const target = require("./target");`,
    `const linked = require("./linked.js");`,
    `exports.load = () => {`,
    `  return [target, linked, import("${PROBE_SUBPATH}"), import("${PROBE_ALIAS}")];`,
    `};`,
    ``,
  ].join("\n"),
  [PROBE_TARGET]: `exports.one = function () {\n  return 1;\n};\n`,
  [PROBE_OTHER]: `exports.two = function () {\n  return 2;\n};\n`,
};
