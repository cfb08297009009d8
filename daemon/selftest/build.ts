// One half of the determinism test: builds every result in one copy, asking in a seeded order.

import { digestOf } from "../../compiler-db/engine/index.ts";
import type { Result, Trial } from "./jobs.ts";
import { shuffled } from "./lots.ts";
import { askAll, keyText, questionsFor, recordVerdicts } from "./questions.ts";
import { type Extension, openSession } from "./session.ts";
import { survey } from "./survey.ts";

export async function build(trial: Trial, order: string, extension: Extension | undefined): Promise<Result[]> {
  const found = await survey(trial);
  const session = openSession(trial, "build", extension);
  const { workspace } = session;
  try {
    recordVerdicts(workspace, found);
    const { direct, throughLoader } = questionsFor(workspace, found, extension);
    await askAll(workspace, shuffled(direct, [trial.seed, order]));
    const certain = new Set(workspace.database.memos().map(({ name, key }) => digestOf([name, key])));
    await askAll(workspace, shuffled(throughLoader, [trial.seed, order]));
    return workspace.database.memos().map(({ name, key, digest }) => {
      const text = keyText(key);
      const mayBeAlone = !certain.has(digestOf([name, key])) && !text.includes(`${trial.copy.place}/`);
      return { query: name, key: text, digest, mayBeAlone };
    });
  } finally {
    await session.close();
  }
}
