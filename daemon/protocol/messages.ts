// The messages on a connection, which carries one request, and their bytes.

import { Packr } from "msgpackr";
import type { Progress, Reports } from "./reports.ts";
import type { Caller, Control, ProjectCommand } from "./requests.ts";
import type { DaemonStatus } from "./status.ts";

export type { DaemonStatus };

export const requestLimitBytes: number = 16 * 1024 * 1024;
export const answerLimitBytes: number = 256 * 1024 * 1024;

/** Any build may meet any other, so only `command` and `caller` may change their shape. */
export type Request =
  | { readonly kind: "command"; readonly identity: string; readonly command: ProjectCommand; readonly caller: Caller }
  /** With an identity, a daemon of another build makes way instead of answering. */
  | { readonly kind: "status"; readonly identity?: string }
  | { readonly kind: "stop"; readonly running: "cancel" | "finish" };

export type ClientMessage =
  | Request
  | { readonly kind: "cancel" }
  | { readonly kind: "control"; readonly control: Control };

/** The last message of a connection. */
export type Answer =
  /** The document that `--json` prints. Code that has just started unpacks 200 files far slower than `JSON.parse`. */
  | { readonly kind: "report"; readonly ok: boolean; readonly json: Buffer }
  | { readonly kind: "failure"; readonly id: string; readonly message: string }
  /** The request's children have ended. */
  | { readonly kind: "cancelled" }
  | { readonly kind: "status"; readonly status: DaemonStatus }
  /** The daemon takes no more commands. The connection closes when its process ends. */
  | { readonly kind: "leaving"; readonly pid: number; readonly requests: number };

export type DaemonMessage = Answer | { readonly kind: "progress"; readonly progress: Progress };

const packr: Packr = new Packr({ useRecords: false, variableMapSize: true, mapsAsObjects: true });

export function encodeMessage(message: ClientMessage | DaemonMessage): Buffer {
  return packr.pack(message);
}

export function reportAnswer(report: Reports[keyof Reports]): Answer {
  // A replacer runs for every value, so only a query's value, which can be anything, pays for one.
  const text = JSON.stringify({ version: 1, ...report }, "value" in report ? toJsonValue : undefined);
  return { kind: "report", ok: report.ok, json: Buffer.from(text) };
}

export function decodeDaemonMessage(bytes: Buffer): DaemonMessage {
  const message: DaemonMessage = packr.unpack(bytes);
  return message;
}

/** For the daemon, which trusts none of it. */
export function unpackMessage(bytes: Buffer): unknown {
  return packr.unpack(bytes);
}

function toJsonValue(key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (value instanceof Map || value instanceof Set) return [...value];
  return key === "value" && value === undefined ? null : value;
}
