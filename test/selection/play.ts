// Plays many small cases of edits in one project, through the real command line, and makes a test of each.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { checkout, createProject } from "../daemon/fixture.ts";

/** A file's text, a link, a script that can be run, `[old, new]` to replace, or null to remove the path. */
type Change = string | { link: string } | { program: string } | readonly [string, string] | null;

/**
 * `skips`: its verdict is reused. `runs`: it runs and passes. `fails`: it runs and fails. A pattern in `reason` must
 * match the reason's message.
 */
interface Step {
  readonly write?: Record<string, Change>;
  readonly env?: Record<string, string>;
  readonly expect: "skips" | "runs" | "fails";
  readonly reason?: RegExp;
}

export interface Case {
  /** The body of the test file, which lies in the case's own folder. It has `assert`, `fs`, `here` and `require`. */
  readonly test: string;
  readonly files?: Record<string, Change>;
  readonly env?: Record<string, string>;
  /** Why it runs again with nothing changed. Without this it must be reused. */
  readonly always?: RegExp;
  /** How `why` must explain a module that is not judged by its functions. */
  readonly fallback?: RegExp;
  readonly steps?: readonly Step[];
}

interface Options {
  readonly script?: string;
  readonly extension?: string;
  readonly files?: Record<string, Change>;
  readonly config?: object;
}

const HEADER = `import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
const require = createRequire(import.meta.url);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));
`;

export const skips = (write: Step["write"], env?: Step["env"]): Step => ({ write, env, expect: "skips" });
export const runs = (write: Step["write"], reason?: RegExp): Step => ({ write, reason, expect: "runs" });
export const fails = (write: Step["write"], reason?: RegExp): Step => ({ write, reason, expect: "fails" });

export function play(title: string, cases: Record<string, Case>, options: Options = {}): void {
  const { script = "node --test", extension = "mjs", config } = options;
  const entries = Object.entries(cases).map(([name, each], index) => ({
    ...each,
    name,
    folder: `case${index}`,
    file: `case${index}/a.test.${extension}`,
  }));

  test(title, async (t) => {
    const project = createProject(t, undefined, { "package.json": JSON.stringify({ scripts: { test: script } }) });
    // Packages such as tsx are found as hoisted ones.
    fs.symlinkSync(path.join(checkout, "node_modules"), path.join(project.root, "../node_modules"));
    write(project.root, { ...options.files, ...(config && { "dever.config.json": JSON.stringify(config) }) });
    for (const each of entries) {
      write(path.join(project.root, each.folder), { ...each.files, [path.basename(each.file)]: HEADER + each.test });
    }

    const rounds = [];
    const whys = new Map();
    for (let round = -2; round < Math.max(...entries.map(({ steps = [] }) => steps.length)); round++) {
      const env = {};
      for (const { folder, steps = [], env: own } of entries) {
        write(path.join(project.root, folder), steps[round]?.write ?? {});
        Object.assign(env, own, steps[Math.min(round, steps.length - 1)]?.env);
      }
      // A case that has had its last step is left out, so that one which ended in failure is not run again.
      const live = entries.filter(({ steps = [] }) => round < steps.length).map(({ file }) => file);
      const { report, stderr } = await project.run(["test", "--affected", "--json", "--jobs", "2", ...live], { env });
      assert.ok(report.files, report.error?.message ?? stderr);
      rounds.push(new Map(report.files.map((file) => [file.path, file])));
      for (const { file } of round === -1 ? entries.filter(({ fallback }) => fallback) : []) {
        whys.set(file, (await project.run(["why", file, "--json"], { env })).report);
      }
    }

    for (const { name, file, always, fallback, steps = [] } of entries) {
      await t.test(name, () => {
        const again: Step = always ? { expect: "runs", reason: always } : { expect: "skips" };
        for (const [index, step] of [{ expect: "runs" } as Step, again, ...steps].entries()) {
          const result = rounds[index].get(file);
          const outcome = result.cached ? "skips" : result.status === "passed" ? "runs" : "fails";
          const detail = `run ${index + 1}: ${result.reason.message}\n${result.stderr ?? ""}`;
          assert.equal(outcome, step.expect, `it ${outcome} in ${detail}`);
          if (step.reason) assert.match(result.reason.message, step.reason);
        }
        if (fallback) assert.match(JSON.stringify(whys.get(file).verdict.fallbacks), fallback);
      });
    }
  });
}

export function write(folder: string, changes: Record<string, Change>): void {
  for (const [name, change] of Object.entries(changes)) {
    const target = path.join(folder, name);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (typeof change === "string") fs.writeFileSync(target, change);
    else if (Array.isArray(change)) {
      const text = fs.readFileSync(target, "utf8");
      assert.ok(text.includes(change[0]), `${target} lacks ${change[0]}`);
      fs.writeFileSync(
        target,
        text.replace(change[0], () => change[1]),
      );
    } else {
      fs.rmSync(target, { recursive: true, force: true });
      if (change && "link" in change) fs.symlinkSync(change.link, target);
      else if (change && "program" in change) fs.writeFileSync(target, change.program, { mode: 0o755 });
    }
  }
}
