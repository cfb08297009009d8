// The entry point of the daemon's process.

import { Project } from "./project.ts";
import { startDaemon } from "./startup.ts";

await startDaemon((options) => new Project(options));
