// Lists every input and query of a project's database.

import type { AnyDefinition } from "../engine/index.ts";
import { diskChanges, setupChanges } from "./changes.ts";
import { descriptor, plainCode, transformedCode } from "./code.ts";
import { discovery, suiteListing } from "./discovery.ts";
import { content, entry, listing, root, text } from "./disk.ts";
import { modified, part, setup, verdicts } from "./footprint.ts";
import { graphQueries } from "./graph.ts";
import { selection } from "./selection.ts";
import { trailQueries } from "./trail.ts";
import { typeQueries } from "./types/registry.ts";

export const definitions: readonly AnyDefinition[] = [
  content,
  entry,
  listing,
  text,
  root,
  modified,
  verdicts,
  part,
  setup,
  ...trailQueries,
  ...graphQueries,
  plainCode,
  transformedCode,
  descriptor,
  discovery,
  suiteListing,
  diskChanges,
  setupChanges,
  selection,
  ...typeQueries,
];
