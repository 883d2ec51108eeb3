// Gives Parquet's fields the Arrow types that the native reader gives them.
import type { FileMetaData, LogicalType, ParquetType, SchemaElement, SchemaTree } from "hyparquet";
import { parquetSchema } from "hyparquet/src/metadata.js";
import { integerFormat, storedType, TYPE_IDS } from "../../../columnar/arrow_type.ts";
import type { Field, PlainPiece } from "../../../columnar/piece.ts";
import { type WrittenField, writtenFields } from "../ipc/check.ts";
import { decimalsOfBigEndian, microsecondsOfInt96, narrowIntegers } from "./convert.ts";

interface Place {
  /** From this definition level on, the value is not NULL, and above it a list has items. */
  definition: number;
  /** From this one on, the nearest list around it has an item, and so there is a value or a NULL. */
  slot: number;
  /** How many lists are around it. */
  repetition: number;
}

export interface Tree extends Field, Place {
  children?: Tree[];
  /** Absent with children, and where the core cannot read the type. */
  leaf?: Leaf;
}

export interface Leaf extends Place {
  /** Parquet numbers the leaves of nested fields, not the fields. */
  index: number;
  type: ParquetType;
  /** Bytes in a stored value, or 0 where that varies or it is a bit. */
  width: number;
  convert: Convert;
}

type Convert = (stored: PlainPiece) => PlainPiece;

interface Mapping {
  format: string;
  extension?: string;
  /** Absent where the core cannot read the type. */
  convert?: Convert;
}

const MOST_DIGITS = 38;
const WIDTHS = { BOOLEAN: 0, BYTE_ARRAY: 0, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8 };
const TIME_UNITS = { MILLIS: "m", MICROS: "u", NANOS: "n" };

const asStored = (format: string): Mapping => ({ format, convert: (stored) => stored });

export function fieldsOf(metadata: FileMetaData): Tree[] {
  const { children } = parquetSchema(metadata);
  const written = arrowFields(metadata);
  // A tool that drops a column may leave Arrow's schema as it was.
  const fields = written.length === children.length ? written : [];
  const reader = new TreeReader();
  return children.map((node, position) => {
    const tree = reader.read(node, { definition: 0, slot: 0, repetition: 0 });
    // Only Arrow's own schema tells a duration, or a period of pandas, from an integer.
    const { unit, extension } = (tree.format === "l" ? fields[position] : undefined) ?? {};
    if (unit !== undefined) tree.format = storedType({ typeId: TYPE_IDS.duration, unit }).format;
    return { ...tree, extension: tree.extension ?? extension };
  });
}

export function isReadable({ leaf, children }: Tree): boolean {
  return children ? children.length > 0 && children.every(isReadable) : leaf !== undefined;
}

/** By the format's rules for older writers too. */
class TreeReader {
  #leaves = 0;

  /** If `isItem`, the node is a repeated one whose list has been made. */
  read(node: SchemaTree, around: Place, isItem = false): Tree {
    const { name, type, type_length = 0, repetition_type } = node.element;
    if (repetition_type === "REPEATED" && !isItem) return this.#list(name, node, around);
    const place = { ...around, definition: around.definition + +(repetition_type === "OPTIONAL") };
    if (!type || node.children.length > 0) return this.#group(node, place);
    const width = type === "FIXED_LEN_BYTE_ARRAY" ? type_length : WIDTHS[type];
    const { convert, ...field } = mappingOf(type, width, logicalTypeOf(node.element));
    const index = this.#leaves++;
    return { name, ...field, ...place, leaf: convert && { index, type, width, convert, ...place } };
  }

  #list(name: string, item: SchemaTree, place: Place): Tree {
    const slot = place.definition + 1;
    const inside = { definition: slot, slot, repetition: place.repetition + 1 };
    return { name, format: "+l", ...place, children: [this.read(item, inside, true)] };
  }

  #group({ element, children }: SchemaTree, place: Place): Tree {
    const { name } = element;
    const kind = element.logical_type?.type ?? element.converted_type;
    const isMap = kind === "MAP" || kind === "MAP_KEY_VALUE";
    const repeated = children.length === 1 && (isMap || kind === "LIST") ? children[0] : undefined;
    if (repeated?.element.repetition_type !== "REPEATED") {
      return {
        name,
        format: "+s",
        ...place,
        children: children.map((each) => this.read(each, place)),
      };
    }
    // A map without values is a list of its keys.
    const only = repeated.children.length === 1 ? repeated.children[0] : undefined;
    const onlyWraps =
      only?.element.repetition_type !== "REPEATED" &&
      (isMap || !["array", `${name}_tuple`].includes(repeated.element.name));
    const list = this.#list(name, only && onlyWraps ? only : repeated, place);
    return isMap && repeated.children.length === 2 ? { ...list, format: "+m" } : list;
  }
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
      return asStored("n");
    case "STRING":
    case "ENUM":
    case "JSON":
      require(type === "BYTE_ARRAY");
      return asStored("u");
    case "DATE":
      require(type === "INT32");
      return asStored("tdD");
    case "TIME":
      require(type === (logical.unit === "MILLIS" ? "INT32" : "INT64"));
      return asStored(`tt${TIME_UNITS[logical.unit]}`);
    case "UUID":
      require(width === 16);
      return { ...asStored("w:16"), extension: "arrow.uuid" };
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
      return physicalMapping(type, width);
  }
}

function physicalMapping(type: ParquetType, width: number): Mapping {
  if (type === "BYTE_ARRAY") return asStored("z");
  if (type === "FIXED_LEN_BYTE_ARRAY") {
    if (width <= 0) throw new Error("a column's values have no size");
    return asStored(`w:${width}`);
  }
  if (type === "INT96") return { format: "tsu:", convert: microsecondsOfInt96 };
  return asStored({ BOOLEAN: "b", INT32: "i", INT64: "l", FLOAT: "f", DOUBLE: "g" }[type]);
}
