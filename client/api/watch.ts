// A watch as a stream of events that can be steered.

import type { Progress } from "../../daemon/protocol/reports.ts";
import type { Caller, WatchCommand } from "../../daemon/protocol/requests.ts";
import { patternFault } from "../name-pattern.ts";
import type { Target } from "../session.ts";
import { KeptWatch } from "../watch/keep.ts";
import { call, upgraded } from "./call.ts";
import { commandOf } from "./command.ts";
import { DeverError, publicError } from "./error.ts";
import type { UiOptions } from "./options.ts";
import type { Watch } from "./types.ts";

const backlogLimit: number = 100_000;
const closed: Error = new Error("The watch was closed.");

export function startWatch(name: "watch" | "ui", target: Target, caller: Caller, options: UiOptions): Watch {
  const kept = new KeptWatch(watchCommandOf(name, options));
  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
  const backlog: Progress[] = [];
  let ending: { readonly error: unknown } | undefined;
  let wake: (() => void) | undefined;

  const onEvent = (event: Progress): void => {
    if (backlog.push(event) > backlogLimit)
      throw new DeverError("unread-events", `${backlogLimit} events of a watch are unread. Read them, or close it.`);
    wake?.();
  };
  const ended = call({ signal, onEvent }, async (listeners) => {
    await kept.run(target, caller, listeners);
    throw upgraded();
  }).catch((error: unknown) => {
    ending = { error };
    wake?.();
  });
  const close = (): Promise<void> => {
    closing.abort(closed);
    return ended;
  };

  async function* read(): AsyncGenerator<Progress, void> {
    try {
      while (backlog.length > 0 || !ending) {
        if (backlog.length > 0) yield* backlog.splice(0);
        else await new Promise<void>((resolve) => (wake = resolve));
      }
      if (ending.error !== closed) throw ending.error;
    } finally {
      await close();
    }
  }
  const events = read();

  return {
    [Symbol.asyncIterator]: () => events,
    close,
    run(files) {
      if (!["affected", "all", "failed", "update"].includes(files))
        throw new DeverError("usage", `\`run\` takes "affected", "all", "failed" or "update", not \`${files}\`.`);
      kept.send({ kind: "run", files });
    },
    filter({ fileFilter, namePattern }) {
      if ([fileFilter, namePattern].some((value) => value !== undefined && typeof value !== "string"))
        throw new DeverError("usage", "A filter is a string.");
      const fault = namePattern && patternFault(namePattern);
      if (fault) throw new DeverError("usage", `\`namePattern\` needs a regular expression. ${fault}`);
      kept.send({ kind: "filter", fileFilter: fileFilter || undefined, namePattern: namePattern || undefined });
    },
  };
}

function watchCommandOf(name: "watch" | "ui", options: UiOptions): WatchCommand {
  try {
    const command = commandOf(name, options.paths ?? [], options);
    if (command.name !== "watch") throw new Error(`\`${name}\` was read as \`${command.name}\`.`);
    return command;
  } catch (error) {
    throw publicError(error);
  }
}
