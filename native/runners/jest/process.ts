// Starts the worker for one job, and gathers what it prints and reports.

import { spawn } from "node:child_process";
import { Duplex } from "node:stream";
import { entryPath } from "../../process/entry.ts";
import { Capture } from "../capture.ts";
import { answerWorker, type Callees, DESCRIPTOR, type Job, type Report } from "./channel.ts";

/** A program that the test left running can hold the worker's output open. */
const LAST_WORDS_MS = 100;

export async function runWorker(job: Job, transform: Callees["transform"]): Promise<Report> {
  const script = entryPath("jest-worker.js");
  const child = spawn(process.execPath, [...process.execArgv, script], { stdio: ["ignore", "pipe", "pipe", "pipe"] });
  const [stdout, stderr] = [new Capture(), new Capture()];
  child.stdout?.on("data", (bytes: Buffer) => stdout.add(bytes));
  child.stderr?.on("data", (bytes: Buffer) => stderr.add(bytes));
  const reports: Report[] = [];
  const socket = child.stdio[DESCRIPTOR];
  const report = async (given: Report): Promise<null> => {
    reports.push(given);
    return null;
  };
  if (socket instanceof Duplex) answerWorker(socket, { job: async () => job, transform, report });

  const cause = await new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not start (${error.message})`));
    child.on("exit", (status, signal) => {
      const how = signal ? `was killed by ${signal}` : `ended with exit status ${status}`;
      child.on("close", () => resolve(how));
      setTimeout(resolve, LAST_WORDS_MS, how);
    });
  });
  for (const stream of child.stdio) stream?.destroy();
  const [found] = reports;
  stdout.add(Buffer.from(found?.stdout ?? ""));
  stderr.add(Buffer.from(found?.stderr ?? ""));
  const problems = [{ message: `The worker ${cause}, with the file unfinished.` }];
  return { ...(found ?? { status: "killed", cases: [], problems }), stdout: stdout.text(), stderr: stderr.text() };
}
