// Gives the text that stands for a module under Jest. A worker and the host must agree on it.

import { splitMap } from "../inline-map.ts";
import type { TransformOptions } from "./api.ts";

export const CODE: RegExp = /\.[cm]?[jt]sx?$/;

/** All that decides how a file is transformed, besides its text. */
export interface Loader {
  /** The index of its configuration. */
  readonly project: number;
  readonly isTest: boolean;
  readonly support: TransformOptions;
}

export function loaderText({ project, isTest, support }: Loader): string {
  return JSON.stringify({ project, isTest, support });
}

/** What the runtime says that it can run, such as `supportsStaticESM`. The other options are about coverage. */
export function supportOf(options: TransformOptions): TransformOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => name.startsWith("supports")));
}

/** The code keeps its offsets behind a head of blanks. Jest reads a test file's `pragmas` from a comment. */
export function describedText(code: string, headLength: number, pragmas: object | undefined): string {
  return `${" ".repeat(headLength)}${splitMap(code)[0]}${pragmas ? `\n;(${JSON.stringify(pragmas)})` : ""}`;
}
