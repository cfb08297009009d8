// Checks one part of a footprint against the present. Whatever finds a difference also gives the reason.

import { type Digest, defineQuery } from "../engine/index.ts";
import { describeCode } from "./code.ts";
import type { Description } from "./description.ts";
import { content } from "./disk.ts";
import { type ModulePart, part, setup } from "./footprint.ts";
import { contentState, stateOfCaller, stateOnDisk } from "./observation.ts";
import { callerReason, diskReason, type Reason } from "./reasons.ts";

/** What the disk alone says of a part: its changes, or that the answer depends on who asks. With `types`, any module may compile differently. */
export type DiskAnswer = readonly Reason[] | "caller" | "edited" | "types";

/** An upgraded package can change thousands of files, and a few say as much. */
const MAX_REASONS = 20;
const LOST: Reason = { kind: "lost", message: "a part of its footprint is missing from the store" };

export const diskChanges = defineQuery<Digest, DiskAnswer>({
  name: "disk-changes",
  async compute(context, digest) {
    const found = await context.get(part, digest);
    if (found === null) return [LOST];
    if (found.kind === "caller") return "caller";
    if (found.kind === "module") {
      const { path, state } = found;
      const now = await context.get(content, path);
      if (now.kind === "file") return contentState(now) === state ? [] : "edited";
      return [diskReason({ subject: { kind: "content", path }, state }, now.kind)];
    }
    const reasons: Reason[] = [];
    for (const observation of found.observations) {
      const now = await stateOnDisk(context, observation.subject);
      if (now === observation.state) continue;
      if (found.kind === "types") return "types";
      if (reasons.push(diskReason(observation, now)) === MAX_REASONS) break;
    }
    return reasons;
  },
});

/** For a part that `diskChanges` left open. */
export const setupChanges = defineQuery<{ readonly part: Digest; readonly setup: Digest }, readonly Reason[]>({
  name: "setup-changes",
  async compute(context, key) {
    const found = await context.get(part, key.part);
    if (found === null || found.kind === "disk" || found.kind === "types") return [LOST];
    if (found.kind === "module") {
      const { path, loader } = found;
      const now = await describeCode(context, { path, loader, setup: key.setup });
      const changes = moduleChanges(found, now);
      if (changes.length === 0 || (await context.get(diskChanges, key.part)) === "edited") return changes;
      const cause = now.kind === "opaque" ? ` (${now.cause})` : "";
      return [{ kind: "module", path, message: `the types that ${path} uses changed${cause}` }];
    }
    const caller = await context.get(setup, key.setup);
    const reasons: Reason[] = [];
    for (const observation of found.observations) {
      const now = await stateOfCaller(context, observation.subject, caller);
      if (now !== observation.state) reasons.push(callerReason(observation, now));
    }
    return reasons;
  },
});

function moduleChanges({ path, whole, executed, texts }: ModulePart, now: Description): Reason[] {
  const changed = (why: string): Reason[] => [{ kind: "module", path, message: `${path} changed${why}` }];
  if (now.kind === "opaque") return changed(` (${now.cause})`);
  if (whole !== null && whole !== now.whole) return changed(", and counts as a whole for this test");
  if (now.kind === "whole") return whole !== null && texts.length === 0 ? [] : changed(` (${now.cause})`);

  const nodes = new Map(now.nodes.map((node) => [node.id, node]));
  const reasons: Reason[] = [];
  for (const [id, digest, name] of executed) {
    const node = nodes.get(id);
    if (node?.digest === digest) continue;
    const message =
      id === "" ? `the top level of ${path} changed` : `${name} in ${path} ${node ? "changed" : "is gone"}`;
    reasons.push({ kind: "function", path, function: name, message });
  }
  for (const [id, digest, name] of texts) {
    if (nodes.get(id)?.textDigest === digest) continue;
    reasons.push({
      kind: "text",
      path,
      function: name,
      message: `the test reads the text of ${name} in ${path}, which changed`,
    });
  }
  return reasons.slice(0, MAX_REASONS);
}
