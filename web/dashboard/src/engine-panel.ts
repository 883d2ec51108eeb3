import type { Info, Route } from "sluice";

import { byId, element } from "./ui/dom.ts";
import { formatMs, formatShare } from "./ui/format.ts";

/** By tier on the CPU, and otherwise by back end. */
const TIERS: Record<string, string> = {
  "calling-thread": "One thread",
  pool: "Worker pool",
  cpu: "CPU",
  webgpu: "WebGPU",
  cuda: "CUDA",
  opencl: "OpenCL",
};

/** Whatever sends queries. It has one line of the panel. */
export interface Asker {
  readonly name: string;
}

/** What the engine runs on, and where and why it ran each view's latest query. */
export class EnginePanel {
  readonly #lines = new Map<Asker, HTMLElement>();

  showEngine({ threads, gpu, notes }: Info): void {
    const cpu = threads === 1 ? "Single-threaded" : `${threads} threads`;
    byId("hardware").replaceChildren(
      element("div", {}, element("dt", {}, "CPU"), element("dd", {}, cpu)),
      element("div", {}, element("dt", {}, "GPU"), element("dd", {}, gpu ?? "None in use")),
    );
    byId("notes").replaceChildren();
    for (const note of notes) this.addNote(note);
  }

  addNote(note: string): void {
    const notes = byId("notes");
    if ([...notes.children].some((shown) => shown.textContent === note)) return;
    notes.append(element("p", {}, note));
  }

  clearRoutes(): void {
    this.#lines.clear();
    byId("routes").replaceChildren();
  }

  showRoute(asker: Asker, statement: string, route: Route): void {
    const line = this.#lines.get(asker) ?? byId("routes").appendChild(element("li"));
    this.#lines.set(asker, line);
    // A notebook's kernel gives no estimates or reasons.
    const facts = route.reason ? [`density ${formatShare(route.density)}`] : [route.strategy];
    if (route.queriesInScan > 1) facts.push(`one scan for ${route.queriesInScan} queries`);
    line.title = `${route.strategy}\n${statement}`;
    line.replaceChildren(
      element("b", {}, asker.name),
      element(
        "span",
        { className: `tier ${route.tier}` },
        TIERS[route.tier === "gpu" || !route.tier ? route.backend : route.tier] ?? "",
      ),
      element("span", { className: "time" }, formatMs(route.elapsedMs)),
      element("p", { className: "facts" }, facts.join(" · ")),
      element("p", { className: "reason quiet" }, route.reason ?? ""),
    );
  }
}
