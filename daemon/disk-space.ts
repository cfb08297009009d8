// Tells a full disk from a bug, before a run and after a write that failed.

import { statfsSync } from "node:fs";
import { constants } from "node:os";
import { Failure } from "../native/failure.ts";

/** Enough for the logs of a usual test file. With less, its runner would fail in ways that name no cause. */
const LEAST_FREE_BYTES = 4 * 2 ** 20;
const CODES = ["ENOSPC", "EDQUOT", "EFBIG"] as const;
const REMEDY =
  "Free some space, or set DEVER_CACHE_DIR to a folder on another disk. `dever-client cache clear --all` removes every store.";

export function requireSpace(folder: string): void {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // A file system with no fixed size reports no blocks.
  if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES)
    throw new Failure(
      "disk-full",
      `The disk that holds ${folder} has under ${LEAST_FREE_BYTES >> 20} MiB free. ${REMEDY}`,
    );
}

/** A `disk-full` failure for an error that means one, and otherwise the error itself. */
export function explained(error: unknown): unknown {
  if (!(error instanceof Error) || !("code" in error)) return error;
  // LMDB gives the system's number, and EIO for a write that was cut short.
  const { code } = error;
  const isFull = code === constants.errno.EIO || CODES.some((name) => code === name || code === constants.errno[name]);
  return isFull
    ? new Failure("disk-full", `Dever cannot write to its cache folder (${error.message}). ${REMEDY}`)
    : error;
}
