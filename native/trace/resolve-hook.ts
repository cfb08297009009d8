// The innermost resolve hook on the thread of `module.register`. It passes what Node resolves to that thread's tracer.

import type { ResolveFnOutput, ResolveHook } from "node:module";

const key: symbol = Symbol.for("dever.resolve");
const note: unknown = Reflect.get(globalThis, key);
Reflect.deleteProperty(globalThis, key);

export const resolve: ResolveHook = async (specifier, context, next) => {
  const { parentURL } = context;
  let result: ResolveFnOutput | undefined;
  try {
    return (result = await next(specifier, context));
  } finally {
    if (typeof note === "function") Reflect.apply(note, undefined, [specifier, parentURL, result]);
  }
};
