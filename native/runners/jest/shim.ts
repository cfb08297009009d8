// Runs first in each worker, and leaves the tracer where the worker's script takes it.

import { TRACER_KEY, type Tracer } from "../../trace/api.ts";

export function start(tracer: Tracer): void {
  Reflect.set(globalThis, TRACER_KEY, tracer);
}
