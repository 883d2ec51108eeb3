import * as Plot from "@observablehq/plot";

import type { Bins, Span, Tick } from "../data/bins.ts";
import { formatCompact, formatRows } from "../ui/format.ts";

export const MARGINS = { marginTop: 8, marginRight: 14, marginBottom: 22, marginLeft: 40 };
const PIXELS_PER_TICK = 56;
const MOST_TICKS = 10;
const PIXELS_PER_LETTER = 5.5;

export interface Bars {
  bins: Bins;
  counts: number[];
  span: Span | null;
  width: number;
  height: number;
}

export function describeBar(bins: Bins, bin: number, rows: number): string {
  return `${bins.describe({ first: bin, last: bin })}: ${formatRows(rows)}`;
}

/** A long label near either end would stick out of the card. */
function fits({ position, label }: Tick, { count }: Bins, width: number): boolean {
  const { marginLeft, marginRight } = MARGINS;
  const x = marginLeft + (position / count) * (width - marginLeft - marginRight);
  return Math.min(x, width - x) >= (label.length * PIXELS_PER_LETTER) / 2;
}

export function axisOf(bins: Bins, width: number): Plot.Markish {
  const ticks = bins.ticks(Math.min(Math.max(2, Math.floor(width / PIXELS_PER_TICK)), MOST_TICKS));
  const labels = new Map(
    ticks.filter((tick) => fits(tick, bins, width)).map(({ position, label }) => [position, label]),
  );
  return Plot.axisX([...labels.keys()], { tickSize: 3, tickFormat: (x: number) => labels.get(x) });
}

export function drawBars({ bins, counts, span, width, height }: Bars): Element {
  const tallest = Math.max(1, ...counts);
  const rowTicks = { ticks: Math.min(3, tallest) };
  const gap = width / bins.count > 5 ? 0.5 : 0;
  const isChosen = (bin: number) => !span || (bin >= span.first && bin <= span.last);
  const bars = counts.map((rows, bin) => ({ rows, bin })).filter(({ rows }) => rows > 0);
  type Bar = (typeof bars)[number];

  return Plot.plot({
    ...MARGINS,
    width,
    height,
    x: { domain: [0, bins.count], label: null },
    y: { domain: [0, tallest], label: null },
    color: { type: "identity" },
    marks: [
      Plot.gridY({ ...rowTicks, stroke: "var(--line)", strokeOpacity: 1 }),
      Plot.axisY({ ...rowTicks, tickSize: 0, tickPadding: 6, tickFormat: formatCompact }),
      axisOf(bins, width),
      Plot.rectY(bars, {
        x1: "bin",
        x2: ({ bin }: Bar) => bin + 1,
        y2: "rows",
        y1: 0,
        fill: ({ bin }: Bar) => (isChosen(bin) ? "var(--accent)" : "var(--unchosen)"),
        ariaLabel: ({ bin, rows }: Bar) => describeBar(bins, bin, rows),
        insetLeft: gap,
        insetRight: gap,
        shapeRendering: gap ? "auto" : "crispEdges",
      }),
    ],
  });
}
