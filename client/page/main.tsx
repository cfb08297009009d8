// The page of `ui`: the state of the watch, the failures, the tests, and the picture of the source.

import { type JSX, render } from "preact";
import { useState } from "preact/hooks";
import { Failures } from "./failures.tsx";
import { Figures, Header } from "./header.tsx";
import { useLink } from "./link.ts";
import { Source } from "./source.tsx";
import { Tests } from "./tests.tsx";

render(<Page />, document.body);

function Page(): JSX.Element {
  const { status, state, usage, wish } = useLink();
  const [chosen, choose] = useState<string | undefined>(undefined);
  const test = state?.files.some(({ path }) => path === chosen) ? chosen : undefined;
  return (
    <>
      <Header status={status} state={state} wish={wish} />
      {state && (
        <main class={status === "open" ? undefined : "stale"}>
          <Figures state={state} usage={usage} />
          <Failures state={state} />
          <div class="panes">
            <Tests state={state} chosen={test} choose={choose} />
            <Source state={state} usage={usage} chosen={test} choose={choose} />
          </div>
        </main>
      )}
    </>
  );
}
