// Tells the tracer which test file a process is for, where a host has started it.

import type { Tracer } from "../../trace/api.ts";

export function start(tracer: Tracer): void {
  tracer.adopt(process.argv[2] ?? "");
}
