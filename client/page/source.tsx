// The source pane: where in the tree the reader is, the picture, and the details beside it.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { PageState, Usage } from "../../daemon/protocol/page.ts";
import { counted, inline } from "../reporters/text.ts";
import { Details } from "./details.tsx";
import type { Choice } from "./tests.tsx";
import { trailTo, treeOf } from "./tree.ts";
import { Treemap } from "./treemap.tsx";

interface SourceProps extends Choice {
  readonly state: PageState;
  readonly usage: Usage | undefined;
}

const legend: readonly (readonly [shade: string, words: string])[] = [
  ["unused", "No test"],
  ["one", "1 test"],
  ["few", "2 to 4"],
  ["many", "5 or more"],
  ["suspect", "Only failing tests"],
];

export function Source({ usage, ...rest }: SourceProps): JSX.Element {
  if (usage && usage.files.length > 0) return <Picture usage={usage} {...rest} />;
  return (
    <section class="card source" aria-label="Source">
      <div class="bar">
        <h2>Source</h2>
      </div>
      <p class="empty">
        {usage ? "No test has a footprint that names a source file." : "The picture is drawn once a round has ended."}
      </p>
    </section>
  );
}

function Picture({ state, usage, chosen, choose }: SourceProps & { readonly usage: Usage }): JSX.Element {
  const [id, go] = useState("");
  const tree = useMemo(() => treeOf(usage, inline(state.project)), [usage, state.project]);
  const failed = state.files.flatMap(({ path, status }) => (status === "failed" ? [path] : []));
  const failing = useMemo(() => new Set(failed.map((path) => usage.tests.indexOf(path))), [usage, failed.join("\0")]);
  const trail = trailTo(tree, id);
  const [current = tree, parent] = trail.toReversed();
  const top = current.children.length === 0 && parent ? parent : current;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (parent && (event.key === "Escape" || event.key === "ArrowLeft")) go(parent.id);
  };
  return (
    <section class="card source" aria-label="Source" onKeyDown={onKeyDown}>
      <div class="bar">
        <h2>Source</h2>
        <nav aria-label="Place in the source">
          {trail.map((piece) => (
            <button key={piece.id} aria-current={piece === current} onClick={() => go(piece.id)}>
              {piece.name}
            </button>
          ))}
        </nav>
        {chosen !== undefined && (
          <button
            class="chip"
            aria-label={`Stop showing what ${inline(chosen)} uses`}
            onClick={() => choose(undefined)}
          >
            Used by {inline(chosen)} ×
          </button>
        )}
      </div>
      <div class="picture">
        <Treemap
          top={top}
          current={current}
          failing={failing}
          chosen={chosen === undefined ? undefined : usage.tests.indexOf(chosen)}
          go={go}
        />
        <Details piece={current} tests={usage.tests} failing={failing} go={go} chosen={chosen} choose={choose} />
      </div>
      <ul class="legend">
        {legend.map(([shade, words]) => (
          <li>
            <i class={shade} />
            {words}
          </li>
        ))}
        {usage.unknown.length > 0 && (
          <li>Not counted: {counted(usage.unknown.length, "test")} with no footprint yet</li>
        )}
      </ul>
    </section>
  );
}
