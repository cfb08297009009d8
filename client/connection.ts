// Sends one request over a daemon's socket and waits for how it ends.

import { connect, type Socket } from "node:net";
import { dirname } from "node:path";
import { Receiver, Sender } from "ws";
import {
  type Answer,
  answerLimitBytes,
  type ClientMessage,
  decodeDaemonMessage,
  encodeMessage,
  type Request,
  requestLimitBytes,
} from "../daemon/protocol/messages.ts";
import type { Progress } from "../daemon/protocol/reports.ts";
import type { Control } from "../daemon/protocol/requests.ts";
import { foreignFolderMessage, makePrivate } from "../daemon/protocol/state-folder.ts";
import { CommandError } from "./command-error.ts";
import type { Interruption } from "./interruption.ts";

/** `leaving` comes only once the daemon has closed the connection. */
export type Ending =
  | Answer
  /** No daemon took the request. */
  | { readonly kind: "absent" }
  /** One took it, and closed the connection without an answer. */
  | { readonly kind: "died" };

export interface Listeners {
  readonly interruption: Interruption;
  readonly onProgress: (progress: Progress) => void;
  /** Gets the way to steer a watch, for each connection that is tried. */
  readonly onLine?: (send: (control: Control) => void) => void;
}

// ws does the framing, but its `WebSocket` class would load HTTP, TLS and crypto for a handshake that guards against
// proxies and browsers. A private socket has neither, so the key is fixed and the request follows without a wait.
const upgrade: string =
  "GET / HTTP/1.1\r\nHost: dever\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ZGV2ZXItY2xpZW50LWtleQ==\r\n\r\n";
const binaryOpcode: number = 2;

/** For `status` and `stop`. A command may rightly stay silent for longer. */
const replyLimitMs: number = 20_000;

export function exchange(
  path: string,
  request: Request,
  { interruption, onProgress, onLine }: Listeners,
): Promise<Ending> {
  if (interruption.hasCome) return Promise.resolve({ kind: "cancelled" });
  if (!isPrivate(path)) return Promise.resolve({ kind: "absent" });
  const opening = Buffer.concat([Buffer.from(upgrade), frame(request)]);
  return new Promise((resolve, reject) => {
    const socket = connect(path);
    let onClose: Ending = { kind: "absent" };
    const end = (ending: Ending | Error): void => {
      unsubscribe();
      socket.destroy();
      if (ending instanceof Error) reject(ending);
      else resolve(ending);
    };
    const unsubscribe = interruption.subscribe(() => {
      if (request.kind === "command" && onClose.kind !== "leaving") socket.write(frame({ kind: "cancel" }));
      else end({ kind: "cancelled" });
    });
    const receiver = new Receiver({ maxPayload: answerLimitBytes });
    receiver.on("error", end).on("message", (bytes: Buffer) => {
      const message = decodeDaemonMessage(bytes);
      if (message.kind === "progress") return onProgress(message.progress);
      if (message.kind !== "leaving") return end(message);
      if (interruption.hasCome) return end({ kind: "cancelled" });
      onClose = message;
      socket.setTimeout(0);
      if (message.requests > 0)
        onProgress({ kind: "waiting", message: "waiting for the daemon to end its running commands" });
    });
    afterUpgrade(socket, (bytes) => {
      if (onClose.kind === "absent") onClose = { kind: "died" };
      if (bytes.length > 0) receiver.write(bytes);
    });
    // Every error is followed by `close`, and means the same as one.
    socket.on("error", () => {}).on("close", () => end(onClose));
    if (request.kind !== "command") {
      const message = `The daemon at ${path} has not answered for ${replyLimitMs / 1000} seconds. \`daemon log\` shows its process id; end that process.`;
      socket.setTimeout(replyLimitMs, () => end(new CommandError("daemon-unresponsive", message)));
    }
    socket.write(opening);
    onLine?.((control) => void socket.write(frame({ kind: "control", control })));
  });
}

/** A request holds the caller's variables, so it goes only to a socket that nobody else can have put there. */
function isPrivate(path: string): boolean {
  if (process.platform === "win32") return true;
  const folder = dirname(path);
  let state: ReturnType<typeof makePrivate>;
  try {
    state = makePrivate(folder);
  } catch {
    // Starting a daemon meets the same error, and explains it.
    return false;
  }
  if (state === "foreign") throw new CommandError("state-folder", foreignFolderMessage(folder));
  return state === "private";
}

/** Passes on all that follows the HTTP response's head. */
function afterUpgrade(socket: Socket, onBytes: (bytes: Buffer) => void): void {
  let head: Buffer | undefined = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    if (!head) return onBytes(chunk);
    const bytes = Buffer.concat([head, chunk]);
    const end = bytes.indexOf("\r\n\r\n");
    head = end < 0 ? bytes : undefined;
    if (end >= 0) onBytes(bytes.subarray(end + 4));
  });
}

function frame(message: ClientMessage): Buffer {
  const bytes = encodeMessage(message);
  if (bytes.length > requestLimitBytes) {
    throw new CommandError(
      "request-too-large",
      `The arguments and variables are over ${requestLimitBytes >> 20} MiB. Pass fewer.`,
    );
  }
  const generateMask = (mask: Buffer): void => void mask.fill(0);
  return Buffer.concat(
    Sender.frame(bytes, { fin: true, opcode: binaryOpcode, mask: true, readOnly: true, generateMask }),
  );
}
