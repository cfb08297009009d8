// The sign for how a test file stands. Its shape says as much as its colour.

import type { JSX } from "preact";

export type Standing = "running" | "failed" | "passed" | "not-run" | "reused";

const tick: string = "m4.8 8.3 2.2 2.2 4.2-4.7";
const strokes: Readonly<Record<Standing, string>> = {
  running: "M8 4.5V8l2.3 1.5",
  failed: "m5.5 5.5 5 5m0-5-5 5",
  passed: tick,
  reused: tick,
  "not-run": "M5 8h6",
};

export function Mark({ standing }: { readonly standing: Standing }): JSX.Element {
  return (
    <svg class={`mark ${standing}`} viewBox="0 0 16 16" role="img" aria-label={standing}>
      <circle cx="8" cy="8" r="7" />
      <path d={strokes[standing]} />
    </svg>
  );
}
