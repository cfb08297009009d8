// Compiles the projects of a plan, each after those that it builds on, and several at once.

import type { Context } from "../../compiler-db/engine/index.ts";
import { type Compilation, compile, type Wanted } from "../../compiler-db/queries/types/compilation.ts";
import type { ProjectId } from "../../compiler-db/queries/types/program.ts";
import type { Compilers } from "./compilers.ts";
import type { Planned } from "./plan.ts";

export interface Compiled extends Compilation {
  readonly project: Planned;
}

export async function compileAll(
  context: Context,
  compilers: Compilers,
  projects: readonly Planned[],
  wanted: Wanted,
): Promise<Compiled[]> {
  const done = new Map<ProjectId, Compiled>();
  const waiting = new Set(projects);
  const running = new Map<number, Promise<void>>();
  while (waiting.size + running.size > 0) {
    const project = [...waiting].find(({ upstream }) => upstream.every((id) => done.has(id)));
    const slot = Array.from({ length: compilers.width }, (_, at) => at).find((at) => !running.has(at));
    if (!project || slot === undefined) await Promise.race(running.values());
    else {
      waiting.delete(project);
      const work = compilers.inSlot(project.id, { index: slot, checks: wanted.diagnostics }, async () => {
        done.set(project.id, { ...(await compile(context, project.id, wanted)), project });
        running.delete(slot);
      });
      running.set(slot, work);
      // Another project's failure may end the loop first.
      work.catch(() => {});
    }
  }
  return projects.flatMap(({ id }) => done.get(id) ?? []);
}
