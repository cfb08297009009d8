// Observes a file's size, mode or times only if the caller of `stat` looks at them.

import { observeModified, observeRead, sight } from "./disk.ts";
import { isLoading } from "./modules.ts";
import { isCallable, isObject, safely } from "./patch.ts";

/**
 * Resolvers and globs stat every source file only to learn its kind. Counting that as a read would make each comment
 * in those files run the test.
 */
export function watchStats(path: string): (result: unknown) => unknown {
  const seen = sight(path);
  // A compile cache keys on the times of the module that it is loading, and that module's code is observed anyway.
  if (!seen || isLoading(path)) return (result) => result;

  const observe = (key: PropertyKey): void => {
    if (typeof key !== "string") return;
    const isTime = /^(mtime|ctime|birthtime)/.test(key);
    if ((isTime || /^(size|blocks|mode)$/.test(key)) && seen.stats.isFile()) observeRead(path, "read", seen);
    if (isTime) observeModified(seen);
  };
  const handler: ProxyHandler<Record<PropertyKey, unknown>> = {
    get(stats, key) {
      safely(() => observe(key));
      const value = stats[key];
      // `isFile` and its kin read `mode` themselves.
      const asksKind = typeof key === "string" && key.startsWith("is") && !Object.hasOwn(stats, key);
      return asksKind && isCallable(value) ? value.bind(stats) : value;
    },
  };
  return (result) => (isObject(result) ? new Proxy(result, handler) : result);
}
