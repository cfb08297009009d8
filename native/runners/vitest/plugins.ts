// Follows the project's own Vite plugins, where one carries something from the files that it transforms to a virtual module.

import { isAbsolute } from "node:path";
import type { Hook, Plugin } from "./api.ts";
import { fileOf } from "./code.ts";

const BUILT_IN = /^(vite:|vitest|builtin:|native:|alias$)/;

export function isProjects({ name }: Plugin): boolean {
  return !BUILT_IN.test(name);
}

export function wrapHook(
  plugin: Plugin,
  name: "load" | "transform",
  apply: NonNullable<ProxyHandler<Hook>["apply"]>,
): void {
  const hook = plugin[name];
  if (typeof hook === "function") plugin[name] = new Proxy(hook, { apply });
  else if (hook) hook.handler = new Proxy(hook.handler, { apply });
}

/** `depend` hears of each pair of a virtual module that the plugin has made and a file that it has been handed. */
export function watchCollector(plugin: Plugin, depend: (virtual: string, file: string) => void): void {
  if (!isProjects(plugin) || !plugin.load || !plugin.transform) return;
  const [handed, made] = [new Set<string>(), new Set<string>()];
  wrapHook(plugin, "transform", (hook, self, args) => {
    const file = fileOf(String(args[1]));
    if (isAbsolute(file) && !file.includes("\0")) {
      handed.add(file);
      for (const virtual of made) depend(virtual, file);
    }
    return Reflect.apply(hook, self, args);
  });
  wrapHook(plugin, "load", (hook, self, args) => {
    const id = fileOf(String(args[0]));
    const note = (result: unknown): unknown => {
      if (result === null || result === undefined || !/^\0|^\/?@?virtual\b|^\/__/.test(id)) return result;
      made.add(id);
      for (const file of handed) depend(id, file);
      return result;
    };
    const result: unknown = Reflect.apply(hook, self, args);
    return result instanceof Promise ? result.then(note) : note(result);
  });
}
