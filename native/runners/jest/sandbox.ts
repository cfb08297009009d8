// Extends the tracer into Jest's sandbox, which has its own `process.env` and `Function.prototype`.

import vm from "node:vm";
import type { Tracer } from "../../trace/api.ts";

/** Call it before Jest is loaded. What it returns says whether a sandbox has been seen. */
export function watchSandbox(tracer: Tracer): () => boolean {
  const seen = { realm: false, variables: false };
  vm.createContext = new Proxy(vm.createContext, {
    apply(create, self, args): vm.Context {
      const context: vm.Context = Reflect.apply(create, self, args);
      tracer.watchFunctions(vm.runInContext("Object.getPrototypeOf(() => {})", context));
      seen.realm = true;
      return context;
    },
  });
  // Whichever copy of jest-util an environment uses, it gives an heir of this prototype its `env` by assignment.
  Object.defineProperty(Object.getPrototypeOf(process), "env", {
    configurable: true,
    set(this: object, copy: NodeJS.ProcessEnv) {
      const value = tracer.watchVariables(copy);
      Object.defineProperty(this, "env", { value, writable: true, enumerable: true, configurable: true });
      seen.variables = true;
    },
  });
  return () => seen.realm && seen.variables;
}
