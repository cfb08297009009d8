// Keeps a watch going, whatever becomes of its daemons.

import type { Request } from "../../daemon/protocol/messages.ts";
import type { Progress } from "../../daemon/protocol/reports.ts";
import type { Caller, Control, WatchCommand } from "../../daemon/protocol/requests.ts";
import type { Listeners } from "../connection.ts";
import { ask, type Target } from "../session.ts";
import { buildIdentity } from "../surroundings.ts";
import type { Filters } from "./view.ts";

export class KeptWatch {
  /** It takes in the filters and the page's address, since another daemon may have to take the watch over. */
  #command: WatchCommand;
  #send: ((control: Control) => void) | undefined;
  /** The last control of each kind that came while no daemon had begun the watch. Absent once one has. */
  #held: Map<Control["kind"], Control> | undefined = new Map();

  constructor(command: WatchCommand) {
    this.#command = command;
  }

  get filters(): Filters {
    return { fileFilter: this.#command.fileFilter, namePattern: this.#command.namePattern };
  }

  send(control: Control): void {
    if (control.kind === "filter")
      this.#command = { ...this.#command, fileFilter: control.fileFilter, namePattern: control.namePattern };
    if (this.#held) this.#held.set(control.kind, control);
    else this.#send?.(control);
  }

  /** Resolves only when Dever has been upgraded in place, so that this code would not understand the new daemon. */
  async run(target: Target, caller: Caller, { interruption, onProgress }: Listeners): Promise<void> {
    const build = buildIdentity();
    const listeners: Listeners = {
      interruption,
      onLine: (send) => (this.#send = send),
      onProgress: (progress) => {
        this.#note(progress);
        onProgress(progress);
      },
    };
    const requestFor = (identity: string): Request => {
      this.#held ??= new Map();
      return { kind: "command", identity, command: this.#command, caller };
    };
    do {
      await ask(target, requestFor, listeners);
      // Asking again would make the other build's daemon leave, and its clients would do the same.
      if (buildIdentity() === build) target = { ...target, mode: "private" };
      onProgress({ kind: "waiting", message: "the daemon has made way; going on with another" });
    } while (buildIdentity() === build);
  }

  #note(progress: Progress): void {
    const { page } = this.#command;
    if (progress.kind === "page" && page)
      this.#command = { ...this.#command, page: { ...page, earlierUrl: progress.url } };
    if (progress.kind !== "round-start" || !this.#held) return;
    const held = [this.#held.get("filter"), this.#held.get("run")];
    this.#held = undefined;
    for (const control of held) if (control) this.#send?.(control);
  }
}
