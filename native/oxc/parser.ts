// The daemon's handle on the process that runs oxc.

import type { Description } from "../../compiler-db/queries/description.ts";
import { entryPath } from "../process/entry.ts";
import { Host } from "../process/host.ts";

export type ParserRequest = { readonly kind: "describe"; readonly text: string };

export class Parser {
  readonly #host: Host<ParserRequest, Description>;

  /** The V8 in `nodePath` judges what is valid syntax. */
  constructor(nodePath: string) {
    this.#host = new Host({
      node: nodePath,
      arguments: ["--experimental-vm-modules", "--no-warnings", entryPath("parser-host.js")],
      environment: {},
      requestTimeoutMs: 60_000,
      idleMs: 60_000,
    });
  }

  async describe(text: string): Promise<Description> {
    const reply = await this.#host.ask({ kind: "describe", text });
    return reply.kind === "answer" ? reply.value : { kind: "opaque", cause: `the parser failed: ${reply.cause}` };
  }

  stop(): Promise<void> {
    return this.#host.stop();
  }
}
