// What a link holds. Anyone may have written it, so each reader checks its own part.
import { recall, remember } from "../ui/address.ts";
import type { Order } from "../ui/table.ts";
import { Filters, type Layout } from "./filters.ts";

// Browsers limit how often a page may change its address.
const PAUSE_MS = 250;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;
const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const texts = (value: unknown) => (Array.isArray(value) ? value.map(String) : undefined);
const order = (value: unknown): Order | undefined =>
  isRecord(value)
    ? { column: String(value.column), descending: value.descending === true }
    : undefined;

function read(): Record<string, unknown> {
  try {
    const saved: unknown = JSON.parse(recall("view") ?? "{}");
    return isRecord(saved) ? saved : {};
  } catch {
    return {};
  }
}

export function filtersFromAddress(): Filters {
  const saved = read();
  const layout: Layout = {
    charts: texts(saved.charts),
    heatMap: texts(saved.heatMap),
    aggregate: text(saved.aggregate),
    measure: text(saved.measure),
    group: text(saved.group),
    groupOrder: order(saved.groupOrder),
    rowOrder: order(saved.rowOrder),
  };
  return new Filters(layout, isRecord(saved.filters) ? saved.filters : {});
}

export function keepInAddress(filters: Filters, signal: AbortSignal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const write = () => {
    const own = filters.entries().map(([owner, { saved }]) => [owner, saved] as const);
    const view = JSON.stringify({
      ...filters.layout,
      filters: own.length > 0 ? Object.fromEntries(own) : undefined,
    });
    remember("view", view === "{}" ? null : view);
  };
  const writeSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(write, PAUSE_MS);
  };
  filters.addEventListener("change", writeSoon, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  writeSoon();
}
