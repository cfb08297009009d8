// What is known of one folder, file or function: what it holds, and the tests that use it.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { counted, inline } from "../reporters/text.ts";
import { onListKey } from "./roving.ts";
import type { Choice } from "./tests.tsx";
import { type Piece, usersOf } from "./tree.ts";

interface DetailsProps extends Choice {
  readonly piece: Piece;
  readonly tests: readonly string[];
  readonly failing: ReadonlySet<number>;
  readonly go: (id: string) => void;
}

const uses = [
  ["executes", "Executed by"],
  ["reads", "Read or judged whole by"],
  ["loads", "Only loaded by"],
] as const;

export function Details({ piece, tests, failing, go, chosen, choose }: DetailsProps): JSX.Element {
  const panel = useRef<HTMLElement>(null);
  const shown = useRef(piece.id);
  useLayoutEffect(() => {
    if (shown.current === piece.id) return;
    shown.current = piece.id;
    panel.current?.scrollTo(0, 0);
    // The button that led here is gone, and the focus with it.
    if (document.activeElement === document.body) panel.current?.focus({ preventScroll: true });
  }, [piece.id]);
  return (
    <aside ref={panel} tabIndex={-1} aria-label="Details">
      <h3>{piece.name}</h3>
      <p>{summaryOf(piece)}</p>
      {piece.children.length > 0 && (
        <ul key={piece.id} class="contents" aria-label="Contents" onKeyDown={onListKey}>
          {piece.children.map((child, at) => (
            <li key={child.id}>
              <button title={child.name} tabIndex={at === 0 ? 0 : -1} onClick={() => go(child.id)}>
                <span class="label">{child.label}</span>
                <Count piece={child} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {uses.map(
        ([use, heading]) =>
          piece[use].length > 0 && (
            <>
              <h4>{`${heading} (${piece[use].length})`}</h4>
              <ul aria-label={heading} onKeyDown={onListKey}>
                {piece[use].map((user, at) => (
                  <li key={user}>
                    <button
                      class={failing.has(user) ? "failing" : undefined}
                      aria-pressed={tests[user] === chosen}
                      tabIndex={at === 0 ? 0 : -1}
                      onClick={() => choose(tests[user] === chosen ? undefined : tests[user])}
                    >
                      <span class="path">{inline(tests[user] ?? "")}</span>
                    </button>
                  </li>
                ))}
              </ul>
            </>
          ),
      )}
    </aside>
  );
}

function Count({ piece }: { readonly piece: Piece }): JSX.Element {
  const users = usersOf(piece).length;
  if (users === 0) return <span class="count none">no test</span>;
  if (piece.unusedCount > 0) return <span class="count none">{piece.unusedCount} unused</span>;
  const direct = piece.executes.length + piece.reads.length;
  return <span class="count">{counted(piece.children.length > 0 && direct > 0 ? direct : users, "test")}</span>;
}

function summaryOf(piece: Piece): string {
  const { kind, place, functionCount, unusedCount } = piece;
  if (kind === "function") return unusedCount > 0 ? `${place}. No test runs it.` : place;
  if (usersOf(piece).length === 0) return "No test loads or reads it.";
  return functionCount > 0 ? `${counted(functionCount, "function")}, ${unusedCount} unused` : place;
}
