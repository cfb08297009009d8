// Asks a suite's own loaders what they make of a file, in a warm host that is replaced when what it has read changes.

import { rmSync } from "node:fs";
import { type Context, type Digest, digestOf } from "../compiler-db/engine/index.ts";
import { diskChanges } from "../compiler-db/queries/changes.ts";
import type { CodeKey } from "../compiler-db/queries/code.ts";
import type { Description } from "../compiler-db/queries/description.ts";
import { content } from "../compiler-db/queries/disk.ts";
import { toAbsolute } from "../native/paths.ts";
import { entryPath } from "../native/process/entry.ts";
import { Host } from "../native/process/host.ts";
import { readLogs } from "../native/trace/logs.ts";
import { portable } from "../native/trace/portable.ts";
import { nodeOptionsInFiles, tracedEnvironment } from "../native/trace/records.ts";
import { withSourceLines } from "../native/trace/source-lines.ts";
import type { TransformRequest } from "../native/trace/transform-host.ts";
import { observeHost } from "./footprint/host.ts";
import type { KnownSetup } from "./setups.ts";
import { readSource } from "./source.ts";
import { inspect, isSameStamp } from "./stamp.ts";
import type { Workspace } from "./workspace.ts";

interface WarmHost {
  readonly setup: Digest;
  readonly host: Host<TransformRequest, string>;
  readonly traceFolder: string;
  /** The absolute paths that it has transformed, and all else that it has read. */
  readonly targets: Set<string>;
  parts: readonly Digest[];
}

const REQUEST_TIMEOUT_MS = 60_000;
const IDLE_MS = 120_000;
/** Each transform leaves a module in the host's cache, and a few lines in its log. */
const MAX_TARGETS = 2000;
const MOVED: Description = { kind: "opaque", cause: "it or its loader changed while it was being transformed" };

export class Transforms {
  readonly #workspace: Workspace;
  #warm: WarmHost | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** One at a time, so that what a host has read is known after each. */
  describe(context: Context, key: CodeKey): Promise<Description> {
    // A warm host may be older than an edit that its observations do not show, so a new one gets a second try.
    const described = this.#turn.then(
      async () => (await this.#describe(context, key)) ?? (await this.#describe(context, key)) ?? MOVED,
    );
    this.#turn = described.catch(() => {});
    return described;
  }

  async stop(): Promise<void> {
    const warm = this.#warm;
    this.#warm = undefined;
    await warm?.host.stop();
    if (warm) rmSync(warm.traceFolder, { recursive: true, force: true });
  }

  async #describe(context: Context, { path, loader, setup }: CodeKey): Promise<Description | undefined> {
    const workspace = this.#workspace;
    const known = workspace.setups.get(setup);
    const expected = await context.get(content, path);
    const warm = await this.#hostFor(context, known);
    const absolute = toAbsolute(workspace.root, path);
    const stamp = inspect(absolute);

    warm.targets.add(absolute);
    // Until the host's reads are known again, nobody may trust it: this work can be cancelled at any step.
    this.#warm = undefined;
    try {
      const reply = await warm.host.ask({ path: absolute, loader: loader ?? "import" });
      const observed = await observeHost(workspace, context, readLogs(warm.traceFolder), warm.targets);
      const source = readSource(workspace, path);
      if (typeof source === "string") return { kind: "opaque", cause: source };
      if (observed.moved || digestOf(source.content) !== digestOf(expected) || !isSameStamp(stamp, inspect(absolute))) {
        // Where the change lasts, this moves the revision and the work starts again.
        workspace.refresh();
        return undefined;
      }
      workspace.verdicts.addParts(observed.parts);
      warm.parts = [...observed.parts.keys()];
      await Promise.all(warm.parts.map((digest) => context.get(diskChanges, digest)));
      // One that holds a port or a connection would be in the tests' way.
      if (!observed.hasEffects) this.#warm = warm;
      if (reply.kind === "crash")
        return { kind: "opaque", cause: `its loader failed: ${this.#firstLine(reply.cause)}` };
      const { text } = portable(reply.value, workspace.root);
      return withSourceLines(await workspace.describe(text, known.setup.nodeVersion), text, reply.value);
    } finally {
      if (this.#warm !== warm) {
        this.#warm = warm;
        await this.stop();
      }
    }
  }

  async #hostFor(context: Context, { digest, launch }: KnownSetup): Promise<WarmHost> {
    context.signal.throwIfAborted();
    const warm = this.#warm;
    if (warm?.setup === digest && warm.targets.size < MAX_TARGETS) {
      const answers = await Promise.all(warm.parts.map((part) => context.get(diskChanges, part)));
      if (answers.every((answer) => answer.length === 0)) return warm;
    }
    if (!this.#workspace.mayRunUserCode) throw new Error("only a command starts the project's loaders");
    await this.stop();
    const trace = this.#workspace.newTrace("host", false);
    const host = new Host<TransformRequest, string>({
      node: launch.node.path,
      arguments: [...launch.loaderFlags, entryPath("transform-host.js")],
      environment: {
        ...launch.environment,
        ...tracedEnvironment(
          launch.environment.NODE_OPTIONS ?? nodeOptionsInFiles(launch.loaderFlags, launch.folder),
          trace,
        ),
      },
      folder: launch.folder,
      requestTimeoutMs: REQUEST_TIMEOUT_MS,
      idleMs: IDLE_MS,
    });
    this.#warm = { setup: digest, host, traceFolder: trace.folder, targets: new Set(), parts: [] };
    return this.#warm;
  }

  /** No value in the database may hold the root's path. */
  #firstLine(cause: string): string {
    return (cause.trim().split("\n")[0] ?? "").replaceAll(`${this.#workspace.root}/`, "").slice(0, 200);
  }
}
