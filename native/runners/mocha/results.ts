// Gathers a test process's events into an outcome.

import { relative } from "node:path";
import type { Ending } from "../../process/group.ts";
import { placeIn, withoutOwnFrames } from "../place.ts";
import type { Case, Outcome, Problem } from "../runner.ts";
import type { TestEvent } from "./messages.ts";

interface Subject {
  readonly root: string;
  readonly folder: string;
  readonly test: string;
  readonly others: ReadonlySet<string>;
  readonly parallel: boolean;
}

const MAX_PROBLEMS = 100;
const THROWN = /^.*?\b(?:\w*Error|ERROR)\b.*$/m;
/** Mocha takes the working folder off the paths in a stack. */
const RELATIVE_FRAME = /^(\s+at .*?\()(?!\/|file:|node:|[A-Za-z]:\\)([^()]+:\d+:\d+\))$/gm;
const APART =
  'Dever runs each of Mocha\'s files apart. If this one needs what another leaves behind, make them one with "isolate": false in dever.config.json.';

export class Results {
  readonly #subject: Subject;
  readonly #cases: Case[] = [];
  readonly #problems: Problem[] = [];
  #loaded: Extract<TestEvent, { kind: "loaded" }> | undefined;
  #running: string | undefined;
  #retried = false;
  #timedOut = false;
  #ended = false;

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  add(line: string): void {
    const event = parse(line);
    if (event?.kind === "loaded") this.#loaded = event;
    if (event?.kind === "begin") this.#running = event.name;
    if (event?.kind === "case") this.#addCase(event);
    if (event?.kind === "problem") this.#addProblem(event);
    if (event?.kind === "retry") this.#retried = true;
    if (event?.kind === "end") this.#ended = true;
  }

  finish(ending: Ending, stderr: string): Omit<Outcome, "stdout" | "stderr" | "durationMs"> {
    const { root, test, parallel } = this.#subject;
    const passed = ending.kind === "exit" && ending.status === 0 && this.#ended && this.#problems.length === 0;
    const explained = passed || (ending.kind === "exit" && this.#problems.length > 0);
    const problems = [...this.#problems, ...(explained ? [] : [this.#problemOfFile(ending, stderr)])];
    const timedOut = ending.kind === "timeout" || this.#timedOut;
    return {
      status: passed ? "passed" : timedOut ? "timeout" : ending.kind === "signal" ? "killed" : "failed",
      retried: this.#retried,
      filtered: this.#loaded?.only === true,
      ...(this.#loaded?.hooks && !parallel
        ? {
            whole: `${relative(root, test)} has root hooks for the other files. To run them apart, name it with --file`,
          }
        : {}),
      cases: this.#cases,
      problems: problems.map((problem, index) =>
        parallel || index < problems.length - 1 ? problem : { ...problem, message: `${problem.message}\n${APART}` },
      ),
    };
  }

  /** Where one test file requires another, Mocha runs that one's cases once. They are counted where they are written. */
  #addCase({ name, status, loading }: Extract<TestEvent, { kind: "case" }>): void {
    if (status === "failed" || !loading.some((path) => this.#subject.others.has(path)))
      this.#cases.push({ name, status });
  }

  #addProblem({ name, message, stack: given, timedOut }: Extract<TestEvent, { kind: "problem" }>): void {
    this.#timedOut ||= timedOut;
    if (this.#problems.length >= MAX_PROBLEMS) return;
    const { root, folder } = this.#subject;
    const stack =
      given && withoutOwnFrames(given).replace(RELATIVE_FRAME, (_, head, path) => `${head}${folder}/${path}`);
    const place = placeIn(root, stack ?? "");
    this.#problems.push({
      ...(name === undefined ? {} : { case: name }),
      message,
      ...(stack ? { stack } : {}),
      ...(place ? { place } : {}),
    });
  }

  #problemOfFile(ending: Ending, stderr: string): Problem {
    const thrown = ending.kind === "timeout" ? undefined : THROWN.exec(stderr)?.[0];
    const place = thrown === undefined ? undefined : placeIn(this.#subject.root, stderr);
    return {
      ...(this.#ended || this.#running === undefined ? {} : { case: this.#running }),
      message: [howItEnded(ending, this.#ended), ...(thrown ? [thrown] : [])].join("\n"),
      ...(place ? { place } : {}),
    };
  }
}

function howItEnded(ending: Ending, finished: boolean): string {
  if (ending.kind === "signal") return `The test process was killed by ${ending.signal}.`;
  if (ending.kind === "exit")
    return `The test process ended with exit status ${ending.status}, ${finished ? "after" : "before"} Mocha had finished.`;
  return finished
    ? "The test process timed out after its last case: a server or a timer keeps it alive. Close it, or give Mocha --exit."
    : "The test process timed out.";
}

/** A process that is killed can leave half a line. */
function parse(line: string): TestEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
