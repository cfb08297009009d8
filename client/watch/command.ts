// Keeps a watch going for as long as the user wants it, whatever becomes of its daemons.

import { spawnSync } from "node:child_process";
import type { Caller, Control, WatchCommand } from "../../daemon/protocol/requests.ts";
import type { Listeners } from "../connection.ts";
import { Interrupted, type Interruption } from "../interruption.ts";
import type { Output } from "../output.ts";
import type { Screen } from "../reporters/progress.ts";
import { styleFor } from "../reporters/style.ts";
import { ask, type Target } from "../session.ts";
import { buildIdentity } from "../surroundings.ts";
import { jsonView, textView } from "./plain.ts";
import type { Controls, View } from "./view.ts";

export interface WatchOptions {
  readonly command: WatchCommand;
  readonly target: Target;
  readonly caller: Caller;
  readonly interruption: Interruption;
  readonly json: boolean;
  readonly stdout: Output;
  readonly stderr: Screen;
}

/** Resolves when the user quits. */
export async function runWatch(options: WatchOptions): Promise<void> {
  const { caller, interruption, stdout } = options;
  const build = buildIdentity();
  let { command, target } = options;
  let send: Controls["send"] | undefined;
  let hasQuit = false;
  const quit = (): void => {
    hasQuit = true;
    interruption.raise();
  };
  const view = await viewFor(options, {
    quit,
    send(control: Control) {
      // Another daemon may have to take the watch over.
      if (control.kind === "filter")
        command = { ...command, fileFilter: control.fileFilter, namePattern: control.namePattern };
      send?.(control);
    },
  });
  const listeners: Listeners = {
    interruption,
    onLine: (given) => (send = given),
    onProgress(progress) {
      view.show(progress);
      if (stdout.isClosed) quit();
    },
  };
  try {
    do {
      await ask(target, (identity) => ({ kind: "command", identity, command, caller }), listeners);
      // Asking again would make the other build's daemon leave, and its clients would do the same.
      if (buildIdentity() === build) target = { ...target, mode: "private" };
      view.show({ kind: "waiting", message: "the daemon has made way; going on with another" });
    } while (buildIdentity() === build);
  } catch (error) {
    if (hasQuit && error instanceof Interrupted) return;
    throw error;
  } finally {
    view.close();
  }
  // Dever has been upgraded in place, and this code would not understand the new daemon.
  process.exit(spawnSync(process.execPath, process.argv.slice(1), { stdio: "inherit" }).status ?? 130);
}

async function viewFor({ json, stdout, stderr, target }: WatchOptions, _controls: Controls): Promise<View> {
  return json ? jsonView(stdout) : textView(stdout, stderr, await styleFor(stdout, target.root));
}
