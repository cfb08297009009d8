// Records where a thread listens and connects, so that a server which the run did not start is noticed.

import dns from "node:dns";
import net from "node:net";
import type { Address } from "../records.ts";
import { pathOf } from "./disk.ts";
import { recordFirst, untracked } from "./log.ts";
import { apply } from "./originals.ts";
import { before, isCallable, isObject, safely, wrap } from "./patch.ts";

const { isIP } = net;

export function traceNetwork(): void {
  // TLS, HTTP, HTTP/2 and `fetch` all connect through this.
  before(net.Socket.prototype, "connect", (args) => recordFirst({ kind: "connect", ...destination(args) }));
  const address: unknown = Reflect.get(net.Server.prototype, "address");
  wrap(net.Server.prototype, "_listen2", (original, self, args) => {
    const result = apply(original, self, args);
    safely(() => {
      const bound = isCallable(address) ? apply(address, self, []) : undefined;
      if (typeof bound === "string") recordFirst({ kind: "listen", path: socketPath(bound) });
      else if (isObject(bound)) recordFirst({ kind: "listen", host: String(bound.address), port: Number(bound.port) });
    });
    return result;
  });

  for (const owner of [dns, dns.promises]) {
    before(owner, "lookup", ([host]) => {
      if (typeof host === "string" && host && !isIP(host)) recordFirst({ kind: "connect", host });
    });
    for (const resolver of [owner, owner.Resolver.prototype]) {
      for (const name of Object.getOwnPropertyNames(resolver)) {
        if (/^(resolve|reverse|lookupService)/.test(name)) before(resolver, name, () => untracked("asks a DNS server"));
      }
    }
  }
}

/** `net.connect` passes its arguments on as one array. */
function destination(args: readonly unknown[]): Address {
  const [first, second]: readonly unknown[] = Array.isArray(args[0]) ? args[0] : args;
  const byPath = typeof first === "string" && Number.isNaN(Number(first));
  const options = isObject(first) ? first : byPath ? { path: first } : { port: first, host: second };
  if (typeof options.path === "string" && options.path) return { path: socketPath(options.path) };
  const host = typeof options.host === "string" && options.host ? options.host : "localhost";
  return { host, port: Number(options.port) };
}

/** An abstract socket's name starts with a zero byte and is no path. */
function socketPath(name: string): string {
  return pathOf(name) ?? name;
}
