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

export function formatValue(value: Value, type: string): string {
  if (value === null) return "NULL";
  if (value instanceof Date) return formatTime(value, type);
  return String(value);
}
