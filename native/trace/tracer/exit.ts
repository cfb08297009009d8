// Runs the tracer's last step after all of the thread's own code.

import { flushLog } from "./log.ts";
import { apply } from "./originals.ts";
import { safely, wrap } from "./patch.ts";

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
      if (event !== "exit" && event !== "beforeExit") return apply(original, self, args);
      depth += 1;
      try {
        return apply(original, self, args);
      } finally {
        depth -= 1;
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
