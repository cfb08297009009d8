// The lines of source around a place.

import type { JSX } from "preact";
import type { Frame } from "../../daemon/protocol/page.ts";
import type { Place } from "../../daemon/protocol/reports.ts";
import { inline, multiline } from "../reporters/text.ts";

export function CodeFrame({ place, frame }: { readonly place: Place; readonly frame: Frame | undefined }): JSX.Element {
  const { path, line, column } = place;
  return (
    <figure class="frame">
      <figcaption>{inline([path, line, ...(column === undefined ? [] : [column])].join(":"))}</figcaption>
      <pre>
        {frame?.lines.map((text, at) => (
          <span class={frame.firstLine + at === line ? "line here" : "line"} data-line={frame.firstLine + at}>
            {`${multiline(text)}\n`}
          </span>
        ))}
      </pre>
    </figure>
  );
}
