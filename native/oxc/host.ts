// The parser's process: oxc runs here, where its crashes cannot reach the daemon.

import { serve } from "../process/host.ts";
import { describe } from "./describe.ts";
import type { ParserRequest } from "./parser.ts";

serve((request: ParserRequest) => describe(request.text));
