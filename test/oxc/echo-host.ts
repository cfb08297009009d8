// A host that misbehaves on request.

import { serve } from "../../native/process/host.ts";

serve((request: unknown) => {
  if (request === "pid") return process.pid;
  if (request === "environment") return process.env.GREETING ?? process.env.PATH;
  if (request === "throw") throw new Error("no good");
  if (request === "function") return () => {};
  if (request === "hang") return new Promise(() => {});
  if (request === "linger") return (setInterval(() => {}, 1000), process.pid);
  if (request === "chatter") process.send?.("unrelated");
  if (request === "kill") process.kill(process.pid, "SIGKILL");
  if (request === "exit") {
    console.error("last words");
    process.exit(3);
  }
  return request;
});
