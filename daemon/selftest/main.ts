// The entry of the self-tests' child processes.

import { performJob } from "./child.ts";

await performJob();
