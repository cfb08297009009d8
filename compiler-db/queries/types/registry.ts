// Lists the inputs and queries of `check` and `build`.

import type { AnyDefinition } from "../../engine/index.ts";
import { offered, overlay } from "./compilation.ts";
import { needersOfGlobals } from "./dependencies.ts";
import {
  fileAnswer,
  globalDiagnostics,
  signature,
  surface,
  typeProgram,
  typeProject,
  wholeAnswer,
  written,
} from "./program.ts";
import { sharedView, view, views, wideView } from "./views.ts";

export const typeQueries: readonly AnyDefinition[] = [
  typeProject,
  written,
  typeProgram,
  surface,
  signature,
  views,
  view,
  sharedView,
  wideView,
  needersOfGlobals,
  fileAnswer,
  globalDiagnostics,
  wholeAnswer,
  offered,
  overlay,
];
