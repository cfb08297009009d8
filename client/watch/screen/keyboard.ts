// Reads single keys, and does for Ctrl-C and Ctrl-Z what the terminal no longer does.

import { emitKeypressEvents, type Key } from "node:readline";

export interface KeyListeners {
  onKey(text: string | undefined, key: Key): void;
  /** The process is about to stop, and the shell to write. */
  onSuspend(): void;
  onResume(): void;
}

/** Gives what puts the terminal back. Node does that itself on any exit, SIGINT and SIGTERM. */
export function readKeys(listeners: KeyListeners): () => void {
  const { stdin } = process;
  const onKeypress = (text: string | undefined, key: Key): void => {
    if (key.ctrl && key.name === "c") process.emit("SIGINT", "SIGINT");
    else if (key.ctrl && key.name === "z") suspend();
    else listeners.onKey(text, key);
  };
  const suspend = (): void => {
    if (process.platform === "win32") return;
    listeners.onSuspend();
    stdin.setRawMode(false);
    // The whole group, as the terminal would: the shell waits for `npx`, not for this process.
    process.kill(0, "SIGTSTP");
    resume();
  };
  const resume = (): void => {
    // Node skips a mode that it believes to be set, and the shell may have set another.
    stdin.setRawMode(false).setRawMode(true);
    listeners.onResume();
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    release();
    process.kill(process.pid, signal);
  };
  const release = (): void => {
    process.off("SIGCONT", resume).off("SIGHUP", onSignal).off("SIGQUIT", onSignal);
    stdin.off("keypress", onKeypress).setRawMode(false).pause();
  };

  emitKeypressEvents(stdin);
  // A terminal that has gone is an error here, and the next write ends the watch.
  stdin.on("error", () => {});
  stdin.setRawMode(true).on("keypress", onKeypress).resume();
  process.on("SIGCONT", resume).on("SIGHUP", onSignal).on("SIGQUIT", onSignal);
  return release;
}
