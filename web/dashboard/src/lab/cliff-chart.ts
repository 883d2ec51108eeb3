import * as Plot from "@observablehq/plot";
import { extent, range } from "d3";

import { element } from "../ui/dom.ts";
import { formatRounded, formatShare } from "../ui/format.ts";
import type { Series } from "./series.ts";

const DENSITIES = [0.001, 0.01, 0.1, 1];
const TIMES = range(-3, 5).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));

/** A wrong count has no place on the chart, nor has a time too short for the clock. */
const drawable = ({ points }: Series) => points.filter(({ mistake, ms }) => !mistake && ms > 0);

export function drawCliff(series: Series[], width: number): Element {
  const [fastest = 0.1, slowest = 10] = extent(series.flatMap(drawable), ({ ms }) => ms);
  const [low, high] = [fastest / 1.6, slowest * 1.6];
  const times = TIMES.filter((ms) => ms >= low && ms <= high);
  const position = { x: "density", y: "ms" };
  return Plot.plot({
    width,
    height: width < 600 ? 300 : 400,
    marginTop: 28,
    marginRight: 20,
    marginBottom: 42,
    marginLeft: 44,
    x: {
      type: "log",
      domain: [0.001, 1],
      ticks: DENSITIES,
      tickFormat: formatShare,
      label: "Rows that match",
      labelAnchor: "center",
      labelArrow: false,
    },
    y: { type: "log", domain: [low, high] },
    marks: [
      // Given as `text`, since a log scale leaves some of its ticks blank.
      Plot.axisY(times, {
        text: formatRounded,
        tickSize: 0,
        label: "Milliseconds; lower is better",
        labelArrow: false,
      }),
      Plot.gridY(times, { stroke: "var(--line)", strokeOpacity: 1 }),
      series.map((one) => [
        Plot.line(drawable(one), {
          ...position,
          stroke: one.colour,
          strokeWidth: 2,
          strokeDasharray: one.isDashed ? "5 5" : undefined,
          ariaDescription: one.name,
        }),
        Plot.dot(drawable(one), {
          ...position,
          r: 3.5,
          stroke: one.colour,
          fill: one.isDashed ? "var(--card)" : one.colour,
          title: ({ ms }: { ms: number }) => `${one.name}: ${formatRounded(ms)} ms`,
        }),
      ]),
    ],
  });
}

export function legendEntry({ name, meaning, colour, isDashed }: Series): HTMLElement {
  const stroke = element("i");
  stroke.style.borderTop = `2px ${isDashed ? "dashed" : "solid"} ${colour}`;
  return element(
    "li",
    {},
    stroke,
    element(
      "span",
      {},
      element("b", {}, name),
      " ",
      element("span", { className: "quiet" }, meaning),
    ),
  );
}
