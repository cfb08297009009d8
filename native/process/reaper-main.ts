// The reaper. Each line of input lists the live process groups, and the end of input means that their owner is gone.

import { createInterface } from "node:readline";
import { killGroup } from "./kill.ts";

let latest = "";
createInterface({ input: process.stdin })
  .on("line", (line) => (latest = line))
  .on("close", () => latest.split(" ").filter(Boolean).map(Number).forEach(killGroup));
