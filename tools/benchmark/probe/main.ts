// Preloaded into every Node process of the project's own script. In a runner's, it records each test file's result.
// It shares no code with Dever's adapters, since it is what they are judged against.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { probeJest } from "./jest.ts";
import type { ProbeSettings } from "./log.ts";
import { probeMocha } from "./mocha.ts";
import { probeNodeTest } from "./node-test.ts";
import { probeVitest } from "./vitest.ts";

const settingsFile: string | undefined = process.env.DEVER_PROBE;
if (settingsFile) {
  const settings = JSON.parse(readFileSync(settingsFile, "utf8")) as ProbeSettings;
  const [, given = ""] = process.argv;
  const program = existsSync(given) ? realpathSync(given) : "";
  const mocha = /^(.*\/mocha)\/(?:bin\/_?mocha|lib\/cli\/cli)(?:\.js)?$/.exec(program)?.[1];
  if (process.execArgv.includes("--test")) probeNodeTest(settings);
  else if (program.endsWith("/vitest/vitest.mjs")) probeVitest(settings);
  else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program)) probeJest(settings);
  else if (mocha !== undefined) probeMocha(settings, mocha);
}
