// The `watch` and `ui` commands: picks a view, and shows the watch in it for as long as the user wants.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Caller, WatchCommand } from "../../daemon/protocol/requests.ts";
import type { Listeners } from "../connection.ts";
import { Interrupted, type Interruption } from "../interruption.ts";
import type { Output } from "../output.ts";
import type { Screen } from "../reporters/progress.ts";
import { styleFor } from "../reporters/style.ts";
import type { Target } from "../session.ts";
import { KeptWatch } from "./keep.ts";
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
  const { command, target, caller, interruption, stdout } = options;
  const hasScreen = !options.json && stdout.columns !== undefined;
  const watch = new KeptWatch({ ...command, allCases: command.allCases || hasScreen });
  let hasQuit = false;
  const quit = (): void => {
    hasQuit = true;
    interruption.raise();
  };
  const controls: Controls = { quit, send: (control) => watch.send(control), filters: () => watch.filters };
  const view = await viewFor(options, hasScreen, controls);
  const onProgress: Listeners["onProgress"] = (progress) => {
    view.show(progress);
    if (stdout.isClosed) quit();
  };
  try {
    await watch.run(target, caller, { interruption, onProgress });
  } catch (error) {
    if (hasQuit && error instanceof Interrupted) return;
    throw error;
  } finally {
    view.close();
  }
  // Dever has been upgraded in place, and this code would not understand the new daemon.
  if (interruption.hasCome) throw new Interrupted();
  const successor = spawn(process.execPath, process.argv.slice(1), { stdio: "inherit" });
  interruption.subscribe(() => successor.kill("SIGTERM"));
  await once(successor, "exit");
  process.exit(successor.exitCode ?? 130);
}

async function viewFor(options: WatchOptions, hasScreen: boolean, controls: Controls): Promise<View> {
  const { json, stdout, stderr, target } = options;
  if (json) return jsonView(stdout);
  const style = await styleFor(stdout, target.root);
  if (!hasScreen) return textView(stdout, stderr, style);
  // A bundle of its own: see tools/build.ts.
  const { WatchScreen } = await import("./screen/screen.ts");
  return new WatchScreen(stdout, style, target.root, controls);
}
