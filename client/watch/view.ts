// What shows a watch: the screen, the stable text, or JSON lines.

import type { Progress } from "../../daemon/protocol/reports.ts";
import type { Control, WatchCommand } from "../../daemon/protocol/requests.ts";

export interface View {
  show(progress: Progress): void;
  /** Leaves the terminal as it was found. */
  close(): void;
}

export type Filters = Pick<WatchCommand, "fileFilter" | "namePattern">;

/** What a view can do. */
export interface Controls {
  send(control: Control): void;
  /** As last asked for, which a round may not show yet. */
  filters(): Filters;
  /** Ends the watch with exit status 0. */
  quit(): void;
}
