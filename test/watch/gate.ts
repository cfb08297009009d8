// A place where a project's test or step waits until it is let through.

import { on, once } from "node:events";
import net from "node:net";

export async function openGate(t) {
  const server = net.createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const arrivals = on(server, "connection", { signal: AbortSignal.timeout(120_000) });
  t.after(() => server.close());
  const connect = `require("node:net").connect(${server.address().port}, "127.0.0.1")`;
  return {
    /** An expression that resolves once it is let through, to what it was told. */
    code: `new Promise((go) => ${connect}.on("data", (bytes) => go(String(bytes))))`,
    /** Gives what lets the next arrival through. */
    async reached() {
      const [socket] = (await arrivals.next()).value;
      return (word = "go") => void socket.end(word);
    },
  };
}
