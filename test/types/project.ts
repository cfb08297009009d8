// A temporary TypeScript project, under each compiler that the tests have.

import fs from "node:fs";
import path from "node:path";
import { assertHas, openProject } from "../commands/project.ts";
import { checkout } from "../daemon/fixture.ts";

export const compilers = { "TypeScript 5": "typescript5", "TypeScript 7": "typescript" };

export const tsconfig = (options = {}, rest = {}) =>
  JSON.stringify({
    compilerOptions: { strict: true, lib: ["es5"], types: [], module: "node16", skipLibCheck: true, ...options },
    ...rest,
  });

export function openTypes(t, files, compiler?: string) {
  const project = openProject(t, files);
  if (compiler) project.edit({ "node_modules/typescript": { link: path.join(checkout, "node_modules", compiler) } });
  const at = (file) => path.join(project.root, file);

  /** `errors` is the whole list, each as `ID path`. `files` has a pattern for each file's text, or null for none. */
  async function check({ command = "check", errors = [], checked, outputs, files: texts = {}, ...rest }) {
    const status = rest.error ? 2 : Number(errors.length > 0);
    const report = await project.check({ command, status, ...rest });
    if (!report || rest.error) return report;
    const shown = JSON.stringify(report);
    const found = report.diagnostics.map(({ id, span }) => (span ? `${id} ${span.path}` : id));
    assertHas(
      { ...report, errors: found },
      { errors, ...(checked && { checked }), ...(outputs && { outputs }) },
      shown,
    );
    for (const [file, pattern] of Object.entries(texts))
      assertHas(fs.existsSync(at(file)) ? fs.readFileSync(at(file), "utf8") : null, pattern, file);
    return report;
  }

  async function play(steps) {
    for (const [name, each] of Object.entries(steps)) {
      await t.test(name, async () => {
        for (const step of [each].flat()) await (typeof step === "function" ? step() : check(step));
      });
    }
  }

  return { ...project, at, check, play, tests: project.check, restart: () => project.json(["daemon", "stop"]) };
}
