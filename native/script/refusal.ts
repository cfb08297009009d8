// The errors for a script that Dever cannot take a runner from.

import { Failure } from "../failure.ts";

const EXAMPLE = '{ "runner": "node", "include": ["test/**/*.test.js"], "nodeOptions": [] }';

export function refusal(id: "no-script" | "no-runner" | "script-not-understood", cause: string): Failure {
  const remedy = "Change the script in package.json, or describe the suite in dever.config.json:";
  return new Failure(id, `${cause}\n${remedy}\n  ${EXAMPLE}`);
}

export function notUnderstood(script: string, obstacle: string, text: string): Failure {
  const cause = `Dever cannot separate the test runner from the script "${script}", because of ${obstacle}:\n  ${text}`;
  return refusal("script-not-understood", cause);
}
