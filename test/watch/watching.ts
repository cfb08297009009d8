// A `watch --json` on a temporary project, read event by event.

import assert from "node:assert/strict";
import { on } from "node:events";
import { createInterface } from "node:readline";
import { assertHas } from "../commands/project.ts";

export function startWatch(t, project, words = [], options = {}) {
  const { child, ended } = project.start([options.command ?? "watch", "--json", ...words], {
    timeout: 300_000,
    ...options,
  });
  const lines = on(createInterface({ input: child.stdout }), "line", { close: ["close"] });
  const seen = [];
  t.after(() => (child.kill("SIGINT"), ended));

  /** The events up to the first that has all of `wanted`. */
  async function until(wanted) {
    const from = seen.length;
    for (;;) {
      const { value, done } = await lines.next();
      assert.ok(!done, `the watch ended before ${JSON.stringify(wanted)}: ${JSON.stringify(seen.slice(-5))}`);
      const event = JSON.parse(value[0]);
      seen.push(event);
      if (Object.entries(wanted).every(([key, each]) => event[key] === each)) return seen.slice(from);
    }
  }

  /** Makes `edit` or does `act`, and reads until the watch is idle. There must have been one round, with these results. */
  async function check({ edit = {}, act, ran, failed = [], has, error, rounds = 1 }) {
    project.edit(edit);
    await act?.();
    const events = await until({ kind: "idle" });
    const shown = events.map((event) => JSON.stringify(event).slice(0, 600)).join("\n");
    assert.equal(events.filter(({ kind }) => kind === "round-start").length, rounds, shown);
    const last = events.findLast(({ kind }) => kind === "round-end" || kind === "round-error");
    if (error) return assertHas(last, { ok: false, error: { id: error } }, shown);
    const paths = (keep) => last.files?.filter(keep).map(({ path }) => path);
    if (ran)
      assert.deepEqual(
        paths(({ cached }) => !cached),
        ran,
        shown,
      );
    assert.deepEqual(
      paths(({ status }) => status === "failed"),
      failed,
      shown,
    );
    if (has) assertHas(last, has, shown);
    return events;
  }

  async function play(steps) {
    for (const [name, each] of Object.entries(steps)) {
      await t.test(name, async () => {
        for (const step of [each].flat()) await check(step);
      });
    }
  }

  return { child, ended, until, check, play };
}
