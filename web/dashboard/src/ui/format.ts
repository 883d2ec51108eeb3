import type { Value } from "sluice";

const formatter = (options: Intl.NumberFormatOptions) => {
  const numbers = new Intl.NumberFormat("en-US", options);
  return (value: number) => numbers.format(value);
};

export const formatCount = formatter({});
export const formatCompact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const formatShare = formatter({ style: "percent", maximumSignificantDigits: 3 });
export const formatRounded = formatter({ maximumSignificantDigits: 3 });
const formatFully = formatter({ maximumSignificantDigits: 15 });
const formatTenths = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

const isExtreme = (value: number) =>
  value !== 0 && (Math.abs(value) >= 1e15 || Math.abs(value) < 1e-6);

export const formatMs = (ms: number) => `${ms < 1 ? ms.toFixed(2) : formatRounded(ms)} ms`;
export const formatRows = (rows: number) => `${formatCount(rows)} ${rows === 1 ? "row" : "rows"}`;
export const formatNumber = (value: number) =>
  isExtreme(value) ? String(value) : formatFully(value + 0);

export function formatMean(mean: number, isSmallScale: boolean): string {
  if (isExtreme(mean)) return mean.toExponential(2);
  return isSmallScale ? formatRounded(mean) : formatTenths(mean);
}

function formatTime(time: Date, type: string): string {
  if (Number.isNaN(time.getTime())) return "out of range";
  const [day = "", clock = ""] = time.toISOString().split("T");
  return type === "DATE" ? day : `${day} ${clock.replace(/((:00)?\.000)?Z$/, "")}`;
}

function formatInterval(ms: number): string {
  const MS_PER_DAY = 86_400_000;
  const days = Math.floor(Math.abs(ms) / MS_PER_DAY);
  const clock = new Date(Math.abs(ms) % MS_PER_DAY)
    .toISOString()
    .slice(11)
    .replace(/(\.000)?Z$/, "");
  const parts = [
    days === 0 ? "" : `${days} ${days === 1 ? "day" : "days"}`,
    days > 0 && ms % MS_PER_DAY === 0 ? "" : clock,
  ];
  return parts
    .filter(Boolean)
    .map((part) => (ms < 0 ? `-${part}` : part))
    .join(" ");
}

export function formatValue(value: Value, type: string): string {
  if (value === null) return "NULL";
  if (value instanceof Date) return formatTime(value, type);
  if (typeof value === "number" && type === "INTERVAL") return formatInterval(value);
  if (typeof value !== "object") return String(value);
  if (value instanceof Uint8Array)
    return Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (Array.isArray(value)) return `[${value.map((item) => formatValue(item, "")).join(", ")}]`;
  const entries: [Value, Value][] = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries.map((pair) => pair.map((own) => formatValue(own, "")).join(": ")).join(", ")}}`;
}
