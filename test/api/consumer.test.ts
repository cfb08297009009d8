// The typed client as another project meets it: its declarations, `require`, and the example.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { on } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { openProject, testFile } from "../commands/project.ts";
import { checkout } from "../daemon/fixture.ts";

const consumer = `import { allProjects, DeverError, type DeverEvent, openProject, type TestReport } from "dever-client";

const project = await openProject({ root: "." });
const report: TestReport = await project.test({ affected: true, signal: AbortSignal.timeout(1) });
const lines: (number | undefined)[] = report.files.flatMap((file) => file.problems ?? []).map((each) => each.place?.line);
for await (const event of project.watch({ poll: true })) {
  const whole: DeverEvent = event;
  if (event.kind === "round-end") event.report satisfies TestReport;
  // @ts-expect-error Only some events have a report.
  event.report;
}
for (const each of await allProjects("daemon-status")) if (each.running) each.pid satisfies number;
new DeverError("usage", "").id satisfies string;
// @ts-expect-error
project.test({ afected: true });
// @ts-expect-error
project.watch().run("some");
`;

test("the declarations compile without Node's types, and CommonJS can require the client", (t) => {
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", lib: ["es2022", "dom"], types: [] };
  const project = openProject(t, { "use.mts": consumer, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  project.edit({ "node_modules/dever-client": { link: checkout } });
  const options = { cwd: project.root, env: project.env, encoding: "utf8" };
  const compiled = spawnSync(path.join(checkout, "node_modules/.bin/tsc"), ["--listFiles"], options);
  assert.equal(compiled.status, 0, compiled.stdout);
  assert.doesNotMatch(compiled.stdout, /@types\//);

  const script = `require("dever-client").openProject().then(({ root }) => console.log(root));`;
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", script], options);
  assert.deepEqual([stdout, stderr], [`${project.root}\n`, ""]);
});

test("the example prints each round, and its process ends by itself once the watch is closed", async (t) => {
  const project = openProject(t, { "a.test.js": testFile(), "b.test.js": testFile() });
  const { child, ended } = project.start(["."], { client: path.join(checkout, "examples/follow.js") });
  const lines = on(createInterface({ input: child.stdout }), "line", { close: ["close"] });
  const next = async () => (await lines.next()).value?.[0];
  assert.equal(await next(), "passed: ran 2 of 2 files");
  project.edit({ "b.test.js": testFile(`throw new Error("no");`) });
  assert.match(await next(), /^b\.test\.js:4: .*no$/);
  assert.equal(await next(), "failed: ran 1 of 2 files");
  child.kill("SIGINT");
  const { status, stderr } = await ended;
  assert.deepEqual([status, stderr], [0, ""]);
});
