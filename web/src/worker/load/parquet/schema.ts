// Gives Parquet's fields the Arrow types that the native reader gives them.
import type { FileMetaData, LogicalType, ParquetType, SchemaElement, SchemaTree } from "hyparquet";
import { parquetSchema } from "hyparquet/src/metadata.js";
import { integerFormat, storedType, TYPE_IDS } from "../../../columnar/arrow_type.ts";
import type { PlainPiece } from "../../../columnar/piece.ts";
import { type WrittenField, writtenFields } from "../ipc/check.ts";
import { decimalsOfBigEndian, microsecondsOfInt96, narrowIntegers } from "./convert.ts";

/** A column that the core can read. */
export interface Leaf {
  /** Parquet numbers the leaves of nested fields, not the fields. */
  index: number;
  type: ParquetType;
  /** Bytes in a stored value, or 0 where that varies or it is a bit. */
  width: number;
  nullable: boolean;
  convert: Convert;
}

type Convert = (stored: PlainPiece) => PlainPiece;

interface Mapping {
  format: string;
  /** Absent where the core reads no values. */
  convert?: Convert;
}

const MOST_DIGITS = 38;
const WIDTHS = { BOOLEAN: 0, BYTE_ARRAY: 0, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };
const TIME_UNITS = { MILLIS: "m", MICROS: "u", NANOS: "n" };

const asStored = (format: string): Mapping => ({ format, convert: (stored) => stored });

export function fieldsOf(
  metadata: FileMetaData,
): { name: string; format: string; extension?: string; leaf: Leaf | null }[] {
  const { children } = parquetSchema(metadata);
  const written = arrowFields(metadata);
  // A tool that drops a column may leave Arrow's schema as it was.
  const fields = written.length === children.length ? written : [];
  let leaves = 0;
  return children.map((node, position) => {
    const { name, type, type_length = 0, repetition_type } = node.element;
    const index = leaves;
    leaves += countLeaves(node);
    if (!type || node.children.length > 0 || repetition_type === "REPEATED") {
      return { name, format: nestedFormat(node), leaf: null };
    }
    const width = type === "FIXED_LEN_BYTE_ARRAY" ? type_length : WIDTHS[type];
    const stored = mappingOf(type, width, logicalTypeOf(node.element));
    // Only Arrow's own schema tells a duration, or a period of pandas, from an integer.
    const { unit, extension } = (stored.format === "l" ? fields[position] : undefined) ?? {};
    const { format, convert } =
      unit === undefined
        ? stored
        : asStored(storedType({ typeId: TYPE_IDS.duration, unit }).format);
    const nullable = repetition_type === "OPTIONAL";
    const leaf = convert ? { index, type, width, nullable, convert } : null;
    return { name, format, extension, leaf };
  });
}

function arrowFields({ key_value_metadata }: FileMetaData): WrittenField[] {
  const encoded = key_value_metadata?.find(({ key }) => key === "ARROW:schema")?.value;
  if (!encoded) return [];
  try {
    return writtenFields(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)));
  } catch {
    return []; // Parquet's own schema is enough to read the file.
  }
}

function countLeaves({ element, children }: SchemaTree): number {
  if (children.length === 0) return element.type ? 1 : 0;
  return children.reduce((leaves, child) => leaves + countLeaves(child), 0);
}

function nestedFormat({ element, children }: SchemaTree): string {
  const kind = element.logical_type?.type ?? element.converted_type;
  if (kind === "LIST" || element.repetition_type === "REPEATED") return "+l";
  if (kind !== "MAP" && kind !== "MAP_KEY_VALUE") return "+s";
  const hasValues = children[0]?.children.length === 2;
  return hasValues ? "+m" : "+l";
}

/** Older writers give only a converted type. */
function logicalTypeOf(element: SchemaElement): LogicalType | undefined {
  const { logical_type, converted_type, precision = 0, scale = 0 } = element;
  if (logical_type) return logical_type;
  const [kind, detail] = converted_type?.split("_") ?? [];
  switch (kind) {
    case "UTF8":
    case "ENUM":
    case "JSON":
      return { type: "STRING" };
    case "DATE":
      return { type: "DATE" };
    case "DECIMAL":
      return { type: "DECIMAL", precision, scale };
    case "INT":
    case "UINT":
      return { type: "INTEGER", bitWidth: Number(detail), isSigned: kind === "INT" };
    case "TIME":
    case "TIMESTAMP":
      return { type: kind, isAdjustedToUTC: true, unit: detail === "MILLIS" ? "MILLIS" : "MICROS" };
    default:
      return undefined;
  }
}

function mappingOf(type: ParquetType, width: number, logical: LogicalType | undefined): Mapping {
  const require = (fits: boolean) => {
    if (!fits) throw new Error(`${logical?.type} cannot be stored as ${type}`);
  };
  switch (logical?.type) {
    case "NULL":
      return { format: "n" };
    case "STRING":
    case "ENUM":
    case "JSON":
      require(type === "BYTE_ARRAY");
      return asStored("u");
    case "DATE":
      require(type === "INT32");
      return asStored("tdD");
    case "TIME":
      return { format: "ttu" };
    case "TIMESTAMP":
      require(type === "INT64");
      return asStored(`ts${TIME_UNITS[logical.unit]}:${logical.isAdjustedToUTC ? "UTC" : ""}`);
    case "FLOAT16":
      require(width === 2);
      return asStored("e");
    case "INTEGER": {
      const bytes = logical.bitWidth / 8;
      require(type === (bytes === 8 ? "INT64" : "INT32"));
      const format = integerFormat(bytes, logical.isSigned);
      if (bytes === width) return asStored(format);
      return { format, convert: (stored) => narrowIntegers(stored, bytes) };
    }
    case "DECIMAL": {
      const format = `d:${logical.precision},${logical.scale}`;
      if (logical.precision > MOST_DIGITS) return { format: `${format},256` };
      if (type === "INT32" || type === "INT64") return asStored(`${format},${8 * width}`);
      require(type === "BYTE_ARRAY" || (type === "FIXED_LEN_BYTE_ARRAY" && width > 0));
      return { format, convert: decimalsOfBigEndian };
    }
    default:
      return physicalMapping(type);
  }
}

function physicalMapping(type: ParquetType): Mapping {
  if (type === "BYTE_ARRAY" || type === "FIXED_LEN_BYTE_ARRAY") return { format: "z" };
  if (type === "INT96") return { format: "tsu:", convert: microsecondsOfInt96 };
  return asStored({ BOOLEAN: "b", INT32: "i", INT64: "l", FLOAT: "f", DOUBLE: "g" }[type]);
}
