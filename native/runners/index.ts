// Lists the runners' adapters.

import { jest } from "./jest/adapter.ts";
import { mocha } from "./mocha/adapter.ts";
import { nodeTest } from "./node-test/adapter.ts";
import type { Runner } from "./runner.ts";
import { vitest } from "./vitest/adapter.ts";

/** It serves a project that has no test script and names no runner. */
export const defaultRunner: Runner = nodeTest;

export const runners: readonly Runner[] = [nodeTest, vitest, jest, mocha];
