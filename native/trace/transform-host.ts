// Runs under a suite's own flags, and answers for its loaders. The preloads among those flags do run.

import { serveHost } from "../runners/protocol.ts";
import { startTransformer } from "./transformer.ts";

serveHost({ transform: startTransformer() });
