// Apache Arrow JS and Flechette both number types as Arrow's Schema.fbs does.

export interface ArrowType {
  typeId: number;
  bitWidth?: number;
  signed?: boolean;
  isSigned?: boolean;
  precision?: number;
  scale?: number;
  unit?: number;
  timezone?: string | null;
  dictionary?: ArrowType;
  /** The bytes or items of a value whose size is fixed, by each library's name for it. */
  stride?: number;
  byteWidth?: number;
  listSize?: number;
  children?: readonly ArrowField[] | null;
}

export interface ArrowField {
  name: string | null;
  type: ArrowType;
  metadata?: Map<string, string> | null;
}

/** How values lie in an array. A number is their width in bytes. */
export type Storage = number | "bits" | "text" | "views" | "nested";

export interface StoredType {
  format: string;
  /** Null where the core reads no values. */
  storage: Storage | null;
}

/** In a field's metadata. */
export const EXTENSION_KEY = "ARROW:extension:name";

export const TYPE_IDS = {
  dictionary: -1,
  null: 1,
  int: 2,
  float: 3,
  binary: 4,
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  list: 12,
  struct: 13,
  fixedBinary: 15,
  fixedList: 16,
  map: 17,
  duration: 18,
  largeBinary: 19,
  largeUtf8: 20,
  largeList: 21,
  binaryView: 23,
  utf8View: 24,
} as const;

/** Enough of each format for the core to name the type when it refuses it. */
const UNSUPPORTED_FORMATS: Record<number, string> = { 14: "+us:", 22: "+r" };

export function integerFormat(bytes: number, signed: boolean): string {
  return letter(signed ? "csil" : "CSIL", Math.log2(bytes));
}

function letter(letters: string, index: number | undefined): string {
  const found = letters[index ?? -1];
  if (!found) throw new Error("its type is malformed");
  return found;
}

/** Of the values, where the type is a dictionary. */
export function storedType(type: ArrowType): StoredType {
  const { typeId, bitWidth = 128, precision = 0, unit } = type;
  switch (typeId) {
    case TYPE_IDS.dictionary:
      if (!type.dictionary || type.dictionary.typeId === typeId) break;
      if (storedType(type.dictionary).storage === "nested") break;
      return storedType(type.dictionary);
    case TYPE_IDS.null:
      return { format: "n", storage: null };
    case TYPE_IDS.bool:
      return { format: "b", storage: "bits" };
    case TYPE_IDS.int: {
      const signed = type.signed ?? type.isSigned ?? true;
      return { format: integerFormat(bitWidth / 8, signed), storage: bitWidth / 8 };
    }
    case TYPE_IDS.float:
      return { format: letter("efg", precision), storage: 2 << precision };
    case TYPE_IDS.decimal: {
      const suffix = bitWidth === 128 ? "" : `,${bitWidth}`;
      return { format: `d:${precision},${type.scale ?? 0}${suffix}`, storage: bitWidth / 8 };
    }
    case TYPE_IDS.date:
      return { format: `td${letter("Dm", unit)}`, storage: unit === 0 ? 4 : 8 };
    case TYPE_IDS.timestamp:
      return { format: `ts${letter("smun", unit)}:${type.timezone ? "UTC" : ""}`, storage: 8 };
    case TYPE_IDS.duration:
      return { format: `tD${letter("smun", unit)}`, storage: 8 };
    case TYPE_IDS.utf8:
    case TYPE_IDS.largeUtf8:
      return { format: "u", storage: "text" };
    case TYPE_IDS.utf8View:
      return { format: "u", storage: "views" };
    case TYPE_IDS.binary:
    case TYPE_IDS.largeBinary:
      return { format: "z", storage: "text" };
    case TYPE_IDS.binaryView:
      return { format: "z", storage: "views" };
    case TYPE_IDS.fixedBinary: {
      const width = type.stride ?? type.byteWidth ?? 0;
      if (width <= 0) break;
      return { format: `w:${width}`, storage: width };
    }
    case TYPE_IDS.time:
      return { format: `tt${letter("smun", unit)}`, storage: (unit ?? 0) < 2 ? 4 : 8 };
    case TYPE_IDS.interval:
      return { format: `ti${letter("MDn", unit)}`, storage: 4 << (unit ?? 0) };
    case TYPE_IDS.list:
    case TYPE_IDS.largeList:
    case TYPE_IDS.fixedList:
      return { format: "+l", storage: "nested" };
    case TYPE_IDS.struct:
      return { format: "+s", storage: "nested" };
    case TYPE_IDS.map:
      return { format: "+m", storage: "nested" };
  }
  return { format: UNSUPPORTED_FORMATS[typeId] ?? `type ${typeId}`, storage: null };
}
