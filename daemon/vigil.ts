// Calls back when one of a few paths may have gone or been replaced, without waking an idle daemon to look.

import { watch } from "node:fs";
import { basename, dirname } from "node:path";

/** A path that is removed and made again at once has not gone. */
const SETTLE_MS = 250;
/** For what sends no event: a folder further up that is moved, or a network mount. */
const BACKSTOP_MS = 300_000;
const WITHOUT_EVENTS_MS = 2000;

export function keepVigil(paths: readonly string[], check: () => void): void {
  const settling = setTimeout(check, SETTLE_MS);
  let looking = setInterval(check, BACKSTOP_MS);
  const doWithoutEvents = (): void => {
    clearInterval(looking);
    looking = setInterval(check, WITHOUT_EVENTS_MS);
  };
  for (const path of paths) {
    try {
      // A watch on a folder itself tells of its removal only once no process works in it.
      watch(dirname(path), (_, name) => {
        if (name === null || name === basename(path)) settling.refresh();
      }).on("error", doWithoutEvents);
    } catch {
      doWithoutEvents();
    }
  }
}
