// The `ui` command: a watch, with a page that follows it.

import { Failure } from "../../native/failure.ts";
import type { Reports } from "../protocol/reports.ts";
import type { PageSettings, WatchCommand } from "../protocol/requests.ts";
import type { Line } from "../server.ts";
import { watch, type Watched } from "../watch/watch.ts";
import { Feed } from "./feed.ts";
import { servePage } from "./serve.ts";
import { Results } from "./state.ts";
import { usageOf } from "./usage.ts";

export async function ui(
  project: Watched,
  command: WatchCommand & { readonly page: PageSettings },
  signal: AbortSignal,
  line: Line,
): Promise<Reports["watch"]> {
  const results = new Results(project.workspace);
  const ended = new AbortController();
  const bugs: unknown[] = [];
  /** Set while the watch is idle. The next round aborts it, so that the picture never holds up a save. */
  let idle: AbortController | undefined;
  let drawing: Promise<void> | undefined;
  let isDrawn = false;

  const draw = (): void => {
    if (!idle || isDrawn || !feed.hasReaders) return;
    isDrawn = true;
    const own = idle.signal;
    drawing = Promise.resolve(drawing)
      .then(async () => {
        own.throwIfAborted();
        feed.setUsage(await project.work("question", own, {}, usageOf));
      })
      .catch((error: unknown) => {
        // The round has reported whatever is wrong with the project.
        if (own.aborted || error instanceof Failure) return;
        bugs.push(error);
        ended.abort();
      });
  };
  const feed = new Feed(() => results.take());
  const server = await servePage(command.page, {
    onOpen(socket) {
      feed.add(socket);
      draw();
    },
    onWish: (files) => line.onControl?.({ kind: "run", files }),
  });
  const emit: Watched["emit"] = (progress) => {
    project.emit(progress);
    results.add(progress);
    feed.noteChange();
    if (progress.kind === "round-start") idle?.abort();
    if (progress.kind === "round-start" || progress.kind === "idle") {
      [idle, isDrawn] = [progress.kind === "idle" ? new AbortController() : undefined, false];
      draw();
    }
  };

  try {
    project.emit({ kind: "page", url: server.url });
    return await watch({ ...project, emit }, command, AbortSignal.any([signal, ended.signal]), line);
  } catch (error) {
    throw bugs[0] ?? error;
  } finally {
    idle?.abort();
    feed.close();
    // A daemon that only makes way, or has met a bug, may have a successor at the same address.
    await Promise.all([server.close(signal.aborted), drawing]);
  }
}
