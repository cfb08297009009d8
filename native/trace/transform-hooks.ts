// The outermost module hooks of a transform host. They turn a module's transformed text into data, so that it never runs.

import type { LoadFnOutput, LoadHook, ResolveFnOutput, ResolveHook } from "node:module";

/** `dever-transform:COUNT/FORMAT/URL`. The count defeats the module cache. */
export const SCHEME = "dever-transform:";

export const resolve: ResolveHook = (specifier, context, next) => {
  if (!specifier.startsWith(SCHEME)) return next(specifier, context);
  const [count, , url] = fieldsOf(specifier);
  return then<ResolveFnOutput>(next(url, { ...context, parentURL: url }), (found) => ({
    url: `${SCHEME}${count}/${found.format ?? ""}/${found.url}`,
    shortCircuit: true,
  }));
};

export const load: LoadHook = (specifier, context, next) => {
  if (!specifier.startsWith(SCHEME)) return next(specifier, context);
  const [, format, url] = fieldsOf(specifier);
  return then<LoadFnOutput>(
    next(url, { ...context, format: (format || undefined) as typeof context.format }),
    ({ format: found, source }) => {
      const text = typeof source === "string" ? source : source ? new TextDecoder().decode(source) : null;
      return { format: "module", source: `export default ${JSON.stringify([found, text])};`, shortCircuit: true };
    },
  );
};

function fieldsOf(specifier: string): [count: string, format: string, url: string] {
  const [count = "", format = "", ...url] = specifier.slice(SCHEME.length).split("/");
  return [count, format, url.join("/")];
}

/** The same hooks serve `registerHooks`, which takes no promise, and `register`, which gives one. */
function then<T>(value: T | Promise<T>, change: (value: T) => T): T | Promise<T> {
  return value instanceof Promise ? value.then(change) : change(value);
}
