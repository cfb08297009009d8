// Answers the commands for one project: one run at a time, and questions beside it.

import type { Logger } from "pino";
import type { Store } from "../compiler-db/engine/index.ts";
import { affected } from "./commands/affected.ts";
import { audit } from "./commands/audit.ts";
import { doctor } from "./commands/doctor.ts";
import { query } from "./commands/query.ts";
import { selftest } from "./commands/selftest.ts";
import { test } from "./commands/test.ts";
import { why } from "./commands/why.ts";
import { Housekeeping } from "./housekeeping.ts";
import { type Plan, readPlan } from "./plan.ts";
import type { Progress, Reports } from "./protocol/reports.ts";
import type { Caller, ProjectCommand, Scope } from "./protocol/requests.ts";
import type { Request } from "./suite.ts";
import { WorkAhead } from "./work-ahead.ts";
import { Workspace } from "./workspace.ts";

export interface ProjectOptions {
  readonly root: string;
  readonly store: Store;
  readonly scratchFolder: string;
  readonly log: Logger;
}

type Emit = (progress: Progress) => void;
type Report = Reports[keyof Reports];

const WHOLE_SUITE: Scope = { paths: [], runnerArguments: [] };

export class Project {
  readonly #workspace: Workspace;
  readonly #housekeeping: Housekeeping;
  readonly #ahead: WorkAhead;
  readonly #log: Logger;
  /** Settles when the runs that are going or waiting have ended. */
  #runs: Promise<unknown> = Promise.resolve();
  #runCount = 0;
  #requestCount = 0;

  constructor(options: ProjectOptions) {
    this.#workspace = new Workspace(options);
    this.#housekeeping = new Housekeeping(this.#workspace, options.store);
    this.#ahead = new WorkAhead(this.#workspace, options.log, () => this.#requestCount === 0);
    this.#log = options.log;
  }

  async handle(command: ProjectCommand, caller: Caller, emit: Emit, signal: AbortSignal): Promise<Report> {
    const counts = { executed: 0, reused: 0, "cut-off": 0 };
    const unsubscribe = this.#workspace.database.subscribe(({ kind }) => void (counts[kind] += 1));
    const perform = (): Promise<Report> => this.#perform(command, caller, emit, signal);
    const isRun = command.name === "test" || command.name === "audit" || command.name === "cache-clear";
    this.#requestCount += 1;
    this.#workspace.mayRunUserCode = true;
    try {
      return await (isRun ? this.#inTurn(perform, emit, signal) : perform());
    } finally {
      unsubscribe();
      this.#requestCount -= 1;
      this.#workspace.mayRunUserCode = this.#requestCount > 0;
      this.#log.info({ command: command.name, queries: counts }, "queries");
      if (this.#requestCount === 0) await this.#housekeeping.tidy();
    }
  }

  async close(): Promise<void> {
    await this.#ahead.close();
    await this.#workspace.close();
  }

  async #perform(command: ProjectCommand, caller: Caller, emit: Emit, signal: AbortSignal): Promise<Report> {
    const workspace = this.#workspace;
    if (command.name === "cache-status") return this.#housekeeping.status();
    if (command.name === "cache-clear") return this.#housekeeping.clear();

    const scope = "paths" in command ? command : WHOLE_SUITE;
    let plan: Plan | undefined;
    // Read on first use: the static queries answer for a project whose script Dever cannot follow.
    const request: Request = {
      workspace,
      caller,
      scope,
      signal,
      onOpen: (suite) => this.#ahead.remember(suite),
      get plan(): Plan {
        return (plan ??= readPlan(workspace, scope.script, caller));
      },
    };
    switch (command.name) {
      case "test":
        return test(request, command, emit);
      case "affected":
        return affected(request);
      case "why":
        return why(request, command);
      case "audit":
        return audit(request, command, emit);
      case "doctor":
        return doctor(request);
      case "query":
        return query(request, command);
      case "selftest":
        return selftest(request, command);
    }
  }

  /** Two runs at once would share ports and files that the suite takes for its own. */
  #inTurn(perform: () => Promise<Report>, emit: Emit, signal: AbortSignal): Promise<Report> {
    if (this.#runCount > 0) emit({ kind: "waiting", message: "waiting for another run in this project" });
    this.#runCount += 1;
    return new Promise((resolve, reject) => {
      const leave = (): void => reject(signal.reason);
      signal.addEventListener("abort", leave, { once: true });
      this.#runs = this.#runs.then(async () => {
        signal.removeEventListener("abort", leave);
        await (signal.aborted ? Promise.reject(signal.reason) : perform()).then(resolve, reject);
        this.#runCount -= 1;
      });
    });
  }
}
