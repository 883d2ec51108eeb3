import { Sluice } from "sluice";
import { measureCliff, type CliffPoint } from "sluice/internals";

import { byId, element, messageOf, onWidthChange } from "../ui/dom.ts";
import { drawCliff, legendEntry } from "./cliff-chart.ts";
import { cliffTable } from "./cliff-table.ts";
import { findingsOf } from "./findings.ts";
import { seriesOf } from "./series.ts";

type Gpu = Awaited<ReturnType<typeof measureCliff>>["gpu"];

function describeDevice(gpu: Gpu, threads: number): string {
  const workers =
    threads === 1 ? "one Web Worker, which has no other to contend with" : `${threads} Web Workers`;
  if (!gpu) return `This browser offers no WebGPU adapter. These times are of ${workers}.`;
  if (!gpu.software) return `Measured on ${gpu.name}, and on ${workers}.`;
  return `The WebGPU adapter, ${gpu.name}, is software that runs on the CPU, so its times say nothing about a GPU. The dashed lines are of ${workers}.`;
}

function draw(points: CliffPoint[]): void {
  const series = seriesOf(points);
  const [chart, figures] = [byId("cliff"), byId("lab-figures")];
  if (chart.clientWidth > 0) chart.replaceChildren(drawCliff(series, chart.clientWidth));
  byId("cliff-legend").replaceChildren(...series.map(legendEntry));
  byId("lab-findings").replaceChildren(...findingsOf(series).map((own) => element("p", {}, own)));
  figures.replaceChildren(cliffTable(series));
  figures.hidden = points.length === 0;
}

/** Returns what was measured. It has an engine of its own, whatever back end the charts use. */
async function measure(onPoint: (point: CliffPoint, total: number) => void): Promise<string> {
  const db = await Sluice.create();
  try {
    const { gpu } = await measureCliff(db, { onPoint });
    return describeDevice(gpu, db.info.threads);
  } finally {
    await db.close();
  }
}

export function startLab(): void {
  const button = byId<HTMLButtonElement>("run-lab");
  const progress = byId<HTMLProgressElement>("lab-progress");
  const device = byId("lab-device");
  let points: CliffPoint[] = [];
  onWidthChange(byId("cliff"), () => draw(points));

  button.onclick = async () => {
    points = [];
    draw(points);
    button.disabled = device.hidden = true;
    progress.hidden = false;
    progress.value = 0;
    device.textContent = await measure((point, total) => {
      progress.value = points.push(point) / total;
      draw(points);
    }).catch((error) => `The measurement failed: ${messageOf(error)}`);
    button.disabled = device.hidden = false;
    progress.hidden = true;
  };
}
