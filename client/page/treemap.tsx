// Draws a piece of the source as nested tiles, whose areas are their lines.

import { hierarchy, type HierarchyRectangularNode, treemap, treemapSquarify } from "d3-hierarchy";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../reporters/text.ts";
import { type Piece, usersOf } from "./tree.ts";

type Tile = HierarchyRectangularNode<Piece>;

export interface TreemapProps {
  readonly top: Piece;
  readonly current: Piece;
  readonly failing: ReadonlySet<number>;
  /** The test whose parts stand out. */
  readonly chosen: number | undefined;
  readonly go: (id: string) => void;
}

const labelPx: number = 19;
/** A smaller tile is too small to hit, so a click opens what holds it. */
const targetPx: number = 24;

/** The list beside it offers the same to the keyboard and to screen readers. */
export function Treemap({ top, current, failing, chosen, go }: TreemapProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = frame.current;
    const observer = new ResizeObserver(() => setSize([element?.clientWidth ?? 0, element?.clientHeight ?? 0]));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const tiles = useMemo(() => tilesOf(top, width, height), [top, width, height]);
  // Results arrive many times a second, and thousands of tiles are left alone unless these change.
  const drawn = useMemo(
    () => (
      <>
        {tiles.map((tile) => (
          <div
            key={tile.data.id}
            class={classesOf(tile, current, failing, chosen)}
            style={{
              left: `${tile.x0}px`,
              top: `${tile.y0}px`,
              width: `${widthOf(tile)}px`,
              height: `${heightOf(tile)}px`,
            }}
            title={tipOf(tile.data)}
            onClick={() => go(targetOf(tile).data.id)}
          >
            {hasLabel(tile) && tile.data.label}
          </div>
        ))}
      </>
    ),
    [tiles, current, failing, chosen, go],
  );
  return (
    <div class="treemap" ref={frame} aria-hidden="true">
      {drawn}
    </div>
  );
}

function tilesOf(top: Piece, width: number, height: number): Tile[] {
  const root = hierarchy(top, (piece) => [...piece.children])
    .sum((piece) => (piece.children.length > 0 ? 0 : piece.lines))
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  const edge = (tile: Tile): number => (tile.depth === 0 ? 0 : hasLabel(tile) ? 3 : 1);
  const laid = treemap<Piece>()
    .tile(treemapSquarify.ratio(1.2))
    .size([width, height])
    .round(true)
    .paddingInner((tile) => (tile.depth === 0 ? 4 : hasLabel(tile) ? 2 : 1))
    .paddingOuter(edge)
    .paddingTop((tile) => (tile.depth > 0 && hasLabel(tile) ? labelPx + 2 : edge(tile)))(root);
  return laid
    .descendants()
    .filter((tile) => (tile.depth > 0 || !tile.children) && widthOf(tile) > 0 && heightOf(tile) > 0);
}

function classesOf(tile: Tile, current: Piece, failing: ReadonlySet<number>, chosen: number | undefined): string {
  const { data, children } = tile;
  if (children) return `tile ${data.kind}`;
  const users = usersOf(data);
  const shade = users.length === 0 ? "unused" : users.length === 1 ? "one" : users.length < 5 ? "few" : "many";
  // Where some of its tests pass, the fault more likely lies elsewhere.
  const isSuspect = users.length > 0 && users.every((user) => failing.has(user));
  const isFaded = chosen !== undefined && !users.includes(chosen);
  const marks = [isFaded && "faded", data === current && "current"];
  return ["tile leaf", isSuspect ? "suspect" : shade, ...marks].filter(Boolean).join(" ");
}

function targetOf(tile: Tile): Tile {
  const isHit = tile.children || Math.min(widthOf(tile), heightOf(tile)) >= targetPx;
  return isHit || !tile.parent || tile.depth === 1 ? tile : tile.parent;
}

function tipOf(piece: Piece): string {
  const title = piece.kind === "function" ? `${piece.name} (${piece.place})` : piece.place;
  return `${title}\n${counted(usersOf(piece).length, "test")}`;
}

function hasLabel(tile: Tile): boolean {
  return widthOf(tile) >= 48 && heightOf(tile) >= (tile.children ? labelPx * 2.5 : labelPx);
}

function widthOf({ x0, x1 }: Tile): number {
  return x1 - x0;
}

function heightOf({ y0, y1 }: Tile): number {
  return y1 - y0;
}
