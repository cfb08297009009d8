// Answers each connection's one request.

import { createServer as createHttpServer, type Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { Failure } from "../native/failure.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { DaemonLog } from "./log.ts";
import {
  type Answer,
  answerLimitBytes,
  type ClientMessage,
  type DaemonStatus,
  decodeClientMessage,
  encodeMessage,
  reportAnswer,
  type Request,
  requestLimitBytes,
} from "./protocol/messages.ts";
import type { Progress, Reports } from "./protocol/reports.ts";
import type { Caller, Control, ProjectCommand } from "./protocol/requests.ts";

/** What a command that lasts needs to hear after its start. */
export interface Line {
  /** Aborts when the daemon waits for its commands to end. */
  readonly leaving: AbortSignal;
  onControl?: (control: Control) => void;
}

export interface CommandHandler {
  handle(
    command: ProjectCommand,
    caller: Caller,
    emit: (progress: Progress) => void,
    signal: AbortSignal,
    line: Line,
  ): Promise<Reports[keyof Reports]>;
}

export interface Daemon {
  readonly project: CommandHandler;
  readonly lifecycle: Lifecycle;
  readonly log: DaemonLog;
  readonly facts: Omit<DaemonStatus, "rssBytes" | "uptimeMs" | "requests">;
}

/** Progress for a client that has stopped reading is dropped beyond this. */
const backlogLimitBytes: number = 64 * 1024 * 1024;

export function createServer(daemon: Daemon): Server {
  const server = createHttpServer((_request, response) => response.writeHead(426).end());
  const sockets = new WebSocketServer({ noServer: true, maxPayload: requestLimitBytes, clientTracking: false });
  server.on("upgrade", (request, socket, head) => {
    sockets.handleUpgrade(request, socket, head, (connection) => accept(daemon, connection));
  });
  return server;
}

function accept(daemon: Daemon, connection: WebSocket): void {
  const controller = new AbortController();
  const line: Line = { leaving: daemon.lifecycle.leaving };
  let hasRequest = false;
  const abortOnClose = (): void => controller.abort();
  connection.on("close", abortOnClose);
  connection.on("error", (error) => daemon.log.logger.warn({ err: error }, "dropped a connection"));
  connection.on("message", (bytes: Buffer) => {
    let message: ClientMessage;
    try {
      message = decodeClientMessage(bytes);
    } catch {
      // The decoder's error may quote the message, and so a variable.
      daemon.log.logger.warn("dropped a connection that sent no known message");
      connection.terminate();
      return;
    }
    if (message.kind === "cancel") {
      controller.abort();
    } else if (message.kind === "control") {
      line.onControl?.(message.control);
    } else if (!hasRequest) {
      hasRequest = true;
      dispatch(daemon, connection, message, controller, line);
    }
  });
}

function dispatch(
  daemon: Daemon,
  connection: WebSocket,
  request: Request,
  controller: AbortController,
  line: Line,
): void {
  const { lifecycle, facts } = daemon;
  const { requests } = lifecycle;
  const isBound = request.kind !== "stop" && request.identity !== undefined;
  if (request.kind === "stop" || (isBound && (request.identity !== facts.identity || !lifecycle.isServing))) {
    connection.send(encodeMessage({ kind: "leaving", pid: facts.pid, requests }));
    if (request.kind !== "stop") lifecycle.retire("another build asked");
    else if (request.running === "cancel") lifecycle.stop("`daemon stop`");
    else lifecycle.retire("a client asked");
  } else if (request.kind === "status") {
    const uptimeMs = Math.round(process.uptime() * 1000);
    const status = { ...facts, rssBytes: process.memoryUsage.rss(), uptimeMs, requests };
    connection.send(encodeMessage({ kind: "status", status }));
  } else {
    void lifecycle.during(controller, () => runCommand(daemon, connection, request, controller.signal, line));
  }
}

async function runCommand(
  daemon: Daemon,
  connection: WebSocket,
  { command, caller }: Extract<Request, { kind: "command" }>,
  signal: AbortSignal,
  line: Line,
): Promise<void> {
  const startMs = performance.now();
  const emit = (progress: Progress): void => {
    if (connection.bufferedAmount < backlogLimitBytes) connection.send(encodeMessage({ kind: "progress", progress }));
  };
  let answer: Answer;
  let bytes: Buffer;
  try {
    daemon.log.conceal(caller.environment);
    answer = reportAnswer(await daemon.project.handle(command, caller, emit, signal, line));
    bytes = encodeMessage(answer);
    if (bytes.length > answerLimitBytes) {
      throw new Failure("answer-too-large", `The answer is over ${answerLimitBytes >> 20} MiB. Name fewer files.`);
    }
  } catch (error) {
    answer = answerToError(daemon, signal.aborted ? signal.reason : error, signal);
    bytes = encodeMessage(answer);
  }
  // A retiring daemon exits as soon as this returns, so the answer must have left by then.
  await new Promise((resolve) => connection.send(bytes, resolve));
  const outcome = answer.kind === "failure" ? answer.id : answer.kind;
  daemon.log.logger.info(
    { command: command.name, outcome, durationMs: Math.round(performance.now() - startMs) },
    "answered",
  );
}

function answerToError({ lifecycle, log }: Daemon, error: unknown, signal: AbortSignal): Answer {
  if (!(error instanceof Failure) && signal.aborted) return { kind: "cancelled" };
  const { id, message } = error instanceof Failure ? error : lifecycle.noteBug(error);
  if (id !== "internal") return { kind: "failure", id, message };
  lifecycle.retire("an internal error");
  return { kind: "failure", id, message: `${message}\nThe next command starts afresh. The details are in ${log.file}` };
}
