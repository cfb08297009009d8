// What a daemon says of itself.

export interface DaemonStatus {
  readonly pid: number;
  readonly root: string;
  readonly identity: string;
  readonly store: string;
  readonly log: string;
  readonly socket: string;
  readonly rssBytes: number;
  readonly uptimeMs: number;
  /** How many commands it is working on. */
  readonly requests: number;
}

/** A line of its log, as pino wrote it. One that Node wrote to the daemon's standard error has only `msg`. */
export interface LogEntry {
  readonly time?: number;
  readonly level?: number;
  readonly pid?: number;
  readonly msg?: string;
  readonly err?: string;
  readonly [detail: string]: unknown;
}
