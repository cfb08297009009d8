// The `selftest` command: the diff test and the determinism test, on copies of the project.

import { dirname } from "node:path";
import { entryPath } from "../../native/process/entry.ts";
import type { SelftestReport } from "../protocol/reports.ts";
import type { SelftestCommand } from "../protocol/requests.ts";
import { runSelftests } from "../selftest/run.ts";
import type { Request } from "../suite.ts";

export async function selftest(
  { workspace, caller, signal }: Request,
  command: SelftestCommand,
): Promise<SelftestReport> {
  const { root, reaper } = workspace;
  // In the daemon's scratch folder, the next daemon clears the copies away should this one be killed.
  const scratchFolder = dirname(workspace.codeFolder);
  const entry = [entryPath("selftest.js")];
  const outcomes = await runSelftests({ ...command, root, scratchFolder, caller, entry, reaper, signal });
  const tests = outcomes.map(({ name, compared, difference }) => ({
    name,
    ok: !difference,
    compared,
    ...(difference && { difference }),
  }));
  return { ok: tests.every(({ ok }) => ok), seed: command.seed, tests };
}
