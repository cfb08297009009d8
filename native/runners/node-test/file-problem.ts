// Says what went wrong with a test process as a whole, where no case accounts for it.

import { resolve } from "node:path";
import type { Ending } from "../../process/group.ts";
import { placeIn } from "../place.ts";
import type { Problem } from "../runner.ts";
import type { Results } from "./results.ts";

export interface EndedProcess {
  readonly root: string;
  readonly folder: string;
  readonly ending: Ending;
  readonly results: Results;
  readonly stderr: string;
  readonly timeoutMs: number;
}

/** Node's exit status when the event loop empties under a top-level `await`. */
const UNSETTLED_AWAIT = 13;
const THROWN = /^(?:\w*Error\b|FATAL ERROR).*$/m;
/** Node opens its report of an uncaught error with a place, that line of code, and a mark under it. */
const EXCERPT = /^\S.*:\d+\n.*\n[ \t]*\^*\n/gm;
const CRASH = /^(FATAL ERROR|-+ Native stack trace)/m;
/** How node:test tells of an error after a case had ended. */
const LATE = / at (.+?):(\d+):(\d+) generated asynchronous activity/;

export function problemOfFile(ended: EndedProcess): Problem {
  const { root, folder, ending, results, stderr } = ended;
  const errors = lastWords(ending, stderr);
  const thrown = THROWN.exec(errors)?.[0];
  const message = [howItEnded(ended), ...(thrown ? [thrown] : []), ...results.remarks].join("\n");
  const remarks = results.remarks.join("\n");
  const [, file, line, column] = LATE.exec(remarks) ?? [];
  const name = /Test "(.*?)" at /.exec(remarks)?.[1] ?? "";
  const place =
    placeIn(root, errors) ??
    placeIn(root, remarks) ??
    (file === undefined ? undefined : results.declared({ file: resolve(folder, file), line, column, name }).place);
  const isBusy = ending.kind === "timeout" && place !== undefined;
  // A busy process sends no events, so the last case that it told of may be long over.
  return { ...(isBusy ? {} : results.unfinished), message, ...(place ? { place } : {}) };
}

/** An error that the test logged on its way is not what ended it. */
function lastWords(ending: Ending, stderr: string): string {
  if (ending.kind === "timeout") return stderr.split("KEYBOARD_INTERRUPT:")[1] ?? "";
  const start = ending.kind === "signal" ? stderr.search(CRASH) : [...stderr.matchAll(EXCERPT)].at(-1)?.index;
  return stderr.slice(Math.max(start ?? 0, 0));
}

function howItEnded({ ending, results, timeoutMs, stderr }: EndedProcess): string {
  if (ending.kind === "signal") return `The test process was killed by ${ending.signal}.`;
  if (ending.kind === "exit") {
    const cause = ending.status === UNSETTLED_AWAIT ? ", which Node gives when a top-level await never settles" : "";
    return `The test process ended with exit status ${ending.status}${cause}.`;
  }
  const isIdle = results.cases.length > 0 && !results.unfinished && !/KEYBOARD_INTERRUPT:.*\n\s+at /.test(stderr);
  const cause = isIdle ? " No case was known to be running: a server or a timer may be keeping it alive." : "";
  return `The test process timed out after ${timeoutMs} ms.${cause}`;
}
