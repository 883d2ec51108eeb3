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
}

/** How values lie in an array. A number is their width in bytes. */
export type Storage = number | "bits" | "text" | "views";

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
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  timestamp: 10,
  duration: 18,
  largeUtf8: 20,
  utf8View: 24,
} as const;

/** Enough of each format for the core to name the type when it refuses it. */
const UNSUPPORTED_FORMATS: Record<string, number[]> = {
  z: [4, 15, 19, 23],
  ttu: [9],
  tin: [11],
  "+l": [12, 16, 21, 25, 26],
  "+s": [13],
  "+us:": [14],
  "+m": [17],
  "+r": [22],
};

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
  }
  const known = Object.entries(UNSUPPORTED_FORMATS).find(([, ids]) => ids.includes(typeId));
  return { format: known?.[0] ?? `type ${typeId}`, storage: null };
}
