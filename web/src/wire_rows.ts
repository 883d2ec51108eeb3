// A result on its way from the worker: Arrow's buffers, packed into one transferable per batch.

export interface WireRows {
  fields: WireField[];
  batches: WireBatch[];
}

export interface WireField {
  name: string;
  /** As in Arrow's C data interface. */
  format: string;
  children: WireField[];
}

export interface WireBatch {
  length: number;
  buffer: ArrayBuffer;
  columns: WireColumn[];
}

export interface WireColumn {
  length: number;
  nullCount: number;
  validity: Extent;
  /** For text, a list or a map, the offsets. */
  values: Extent;
  text: Extent | null;
  children: WireColumn[];
}

/** A part of the batch's buffer, aligned to 8 bytes. */
export type Extent = [start: number, bytes: number];

const WIDTHS: Record<string, number> = {
  c: 1,
  C: 1,
  s: 2,
  S: 2,
  i: 4,
  I: 4,
  f: 4,
  tdD: 4,
  tin: 16,
  "+s": 0,
};

export function decimalOf(format: string): { precision: number; scale: number } | undefined {
  if (!format.startsWith("d:")) return undefined;
  const [precision = 0, scale = 0] = format.slice(2).split(",").map(Number);
  return { precision, scale };
}

export function valueBytes(format: string, rows: number): number {
  if (format === "b") return Math.ceil(rows / 8);
  if (["u", "z", "+l", "+m"].includes(format)) return 4 * (rows + 1);
  return rows * (format.startsWith("d:") ? 16 : (WIDTHS[format] ?? 8));
}
