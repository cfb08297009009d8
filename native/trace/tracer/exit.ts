// Runs the tracer's last step after all of the thread's own code.

import { promiseHooks } from "node:v8";
import { flushLog } from "./log.ts";
import { apply, enqueue } from "./originals.ts";
import { safely, wrap } from "./patch.ts";

/** Promise jobs still run after `exit`, and nothing else does. No event marks the last, so this outlasts them. */
const PROMISE_ROUNDS = 10_000;

/**
 * An `exit` listener would run before later ones, and `removeAllListeners` would drop it. So `emit` is wrapped, and
 * wrapped again on top of any library that wraps it too. `finish` may be called a second time, for what ran since.
 */
export function atVeryEnd(finish: () => void): void {
  let outermost: unknown;
  let depth = 0;
  let finished = false;
  const end = (): void => {
    finished = true;
    safely(finish);
  };
  const cover = (): void => {
    wrap(process, "emit", (original, self, args) => {
      const [event] = args;
      // Anyone can emit `exit`, and only Node sets `_exiting`.
      if (event === "exit" ? !Reflect.get(process, "_exiting") : event !== "beforeExit")
        return apply(original, self, args);
      let promised = false;
      const stopWatching = event === "exit" ? promiseHooks.onInit(() => (promised = true)) : undefined;
      depth += 1;
      try {
        return apply(original, self, args);
      } finally {
        depth -= 1;
        stopWatching?.();
        if (promised) afterPromiseJobs(end, PROMISE_ROUNDS);
        const covered = Reflect.get(process, "emit") === outermost;
        if (event === "beforeExit" && !covered) cover();
        if (event === "exit" && covered && depth === 0) end();
        if (event === "exit") safely(flushLog);
      }
    });
    outermost = Reflect.get(process, "emit");
  };
  cover();

  wrap(process, "reallyExit", (original, self, args) => {
    if (!finished || Reflect.get(process, "reallyExit") !== innermost) end();
    safely(flushLog);
    return apply(original, self, args);
  });
  const innermost: unknown = Reflect.get(process, "reallyExit");
}

function afterPromiseJobs(action: () => void, rounds: number): void {
  enqueue(rounds > 0 ? () => afterPromiseJobs(action, rounds - 1) : action);
}
