// Prints a project's failures after each save, in the form that editors jump to: `node examples/follow.js examples/shop`.

import { openProject } from "dever-client";

const project = await openProject({ root: process.argv[2] });
const watch = project.watch();
process.once("SIGINT", () => void watch.close());

for await (const event of watch) {
  if (event.kind === "round-error") console.log(`error: ${event.error.message}`);
  if (event.kind !== "round-end") continue;
  const { ok, files } = event.report;
  for (const { path, problems = [] } of files) {
    for (const { place = { path, line: 1 }, message } of problems) {
      console.log(`${place.path}:${place.line}: ${message.split("\n")[0]}`);
    }
  }
  console.log(
    `${ok ? "passed" : "failed"}: ran ${files.filter((file) => !file.cached).length} of ${files.length} files`,
  );
}
