// A child Node process that answers requests one at a time, starts on first use and ends when idle.

import { type ChildProcess, spawn } from "node:child_process";
import { Socket } from "node:net";

export interface HostOptions {
  /** The Node binary. */
  readonly node: string;
  /** Node's flags, then the script that calls `serve`, then the script's own arguments. */
  readonly arguments: readonly string[];
  /** All of it: nothing is inherited. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly folder?: string;
  /** Counted from when the request is sent, so it includes the process's start but no wait behind other requests. */
  readonly requestTimeoutMs: number;
  readonly idleMs: number;
}

export type Reply<Response> =
  | { readonly kind: "answer"; readonly value: Response }
  | { readonly kind: "crash"; readonly cause: string };

interface Job<Request, Response> {
  readonly request: Request;
  readonly settle: (reply: Reply<Response>) => void;
}

/** The key tells a reply from what other code in the child may pass to `process.send`. */
interface Envelope<Response> {
  readonly deverReply?: Reply<Response>;
}

const keptErrorCharacters = 2000;
/** How long the last words of a dead process may take, as its own children can hold the pipe open for ever. */
const lastWordsMs = 200;

export class Host<Request, Response> {
  readonly #options: HostOptions;
  readonly #waiting: Job<Request, Response>[] = [];
  readonly #exits: Set<Promise<void>> = new Set();
  #child: ChildProcess | undefined;
  #inFlight: Job<Request, Response> | undefined;
  /** The deadline of the request in flight or, with none, of the idle process. */
  #timer: NodeJS.Timeout | undefined;

  constructor(options: HostOptions) {
    this.#options = options;
  }

  /** Never rejects. A crash or a timeout fails this request alone, and the next one starts a new process. */
  ask(request: Request): Promise<Reply<Response>> {
    return new Promise((settle) => {
      this.#waiting.push({ request, settle });
      this.#advance();
    });
  }

  /** Fails every unanswered request, and resolves once the process is gone. A later request starts another. */
  async stop(): Promise<void> {
    const cause = "the host was stopped";
    for (const job of this.#waiting.splice(0)) job.settle({ kind: "crash", cause });
    this.#end(cause);
    await Promise.all(this.#exits);
  }

  #advance(): void {
    while (!this.#inFlight) {
      clearTimeout(this.#timer);
      const job = this.#waiting.shift();
      if (!job) return this.#rest();
      try {
        const child = (this.#child ??= this.#start());
        child.ref();
        // A process that failed to start has no channel, and its `error` event says why.
        if (child.connected) child.send({ request: job.request }, () => {});
        const { requestTimeoutMs } = this.#options;
        this.#timer = setTimeout(
          () => this.#end(`the host gave no answer in ${requestTimeoutMs} ms`),
          requestTimeoutMs,
        );
        this.#inFlight = job;
      } catch (error) {
        job.settle({ kind: "crash", cause: messageOf(error) });
      }
    }
  }

  #rest(): void {
    if (!this.#child) return;
    this.#child.unref();
    this.#timer = setTimeout(() => this.#end("the host was idle"), this.#options.idleMs).unref();
  }

  #start(): ChildProcess {
    const child = spawn(this.#options.node, this.#options.arguments, {
      cwd: this.#options.folder,
      env: this.#options.environment,
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    child.channel?.unref();
    if (child.stderr instanceof Socket) child.stderr.unref();

    let errorText = "";
    child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
      errorText = (errorText + chunk).slice(-keptErrorCharacters);
    });
    const fail = (cause: string): void => {
      if (this.#child === child) this.#end(errorText.trim() ? `${cause}: ${errorText.trim()}` : cause);
    };
    child.on("message", (message: Envelope<Response> | null) => {
      if (this.#child === child && message?.deverReply) this.#finish(message.deverReply);
    });
    child.on("error", (error) => fail(`the host could not run (${error.message})`));
    child.on("exit", (code, signal) => {
      const cause = signal ? `the host was killed by ${signal}` : `the host exited with code ${code}`;
      if (!this.#inFlight) return fail(cause);
      child.on("close", () => fail(cause));
      setTimeout(fail, lastWordsMs, cause).unref();
    });
    return child;
  }

  #finish(reply: Reply<Response>): void {
    this.#inFlight?.settle(reply);
    this.#inFlight = undefined;
    this.#advance();
  }

  #end(cause: string): void {
    const child = this.#child;
    this.#child = undefined;
    if (child?.pid !== undefined && child.exitCode === null && child.signalCode === null) {
      const exit = new Promise<void>((resolve) => child.once("exit", () => resolve()));
      this.#exits.add(exit);
      void exit.then(() => this.#exits.delete(exit));
      child.ref();
      child.kill("SIGKILL");
    }
    child?.stderr?.destroy();
    this.#finish({ kind: "crash", cause });
  }
}

/** The child's side: answers each request with the handler's result, and exits when the parent goes away. */
export function serve<Request, Response>(handler: (request: Request) => Response | Promise<Response>): void {
  const send = process.send?.bind(process);
  if (!send) throw new Error("This script is started by Dever, and cannot run alone.");
  const reply = (deverReply: Reply<Response>): void => void send({ deverReply }, () => {});
  const answer = async (request: Request): Promise<void> => {
    try {
      reply({ kind: "answer", value: await handler(request) });
    } catch (error) {
      reply({ kind: "crash", cause: messageOf(error) });
    }
  };
  process.on("message", (message: { readonly request: Request }) => void answer(message.request));
  process.on("disconnect", () => process.exit(0));
  if (!process.connected) process.exit(0);
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
