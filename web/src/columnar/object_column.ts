import { SluiceError } from "../error.ts";
import { packBits } from "./bits.ts";
import { allocateText } from "./concatenate.ts";
import { fixedPiece, type Piece, type TextPiece, textPiece } from "./piece.ts";

type Kind = "integer" | "double" | "BigInt" | "boolean" | "string" | "Date" | "array" | "object";

const DECIMAL_LIMIT = 10n ** 38n;

function kindOf(value: unknown): Kind {
  switch (typeof value) {
    case "number":
      return Number.isSafeInteger(value) && !Object.is(value, -0) ? "integer" : "double";
    case "string":
      return "string";
    case "boolean":
      return "boolean";
    case "bigint":
      return "BigInt";
    default:
      if (value instanceof Date) return "Date";
      return Array.isArray(value) ? "array" : "object";
  }
}

/** The kind that holds both exactly. */
function commonKind(a: Kind, b: Kind): Kind | undefined {
  if (b === "integer") [a, b] = [b, a];
  if (a === "integer" && (b === "double" || b === "BigInt")) return b;
  return [a, b].every((kind) => kind === "array" || kind === "object") ? "object" : undefined;
}

/** One key of an array of objects. Its type is known once every value has been put. */
export class ObjectColumn {
  readonly name: string;
  readonly #values: unknown[];
  #kind: Kind | undefined;
  #rowOfKind = 0;
  #wide = false;

  constructor(name: string, rows: number) {
    this.name = name;
    this.#values = new Array<unknown>(rows);
  }

  put(row: number, value: unknown): void {
    if (value === null || value === undefined) return;
    const kind = kindOf(value);
    if (kind !== this.#kind) this.#admit(kind, row);
    if (kind === "string" && !(value as string).isWellFormed()) {
      this.#fail(row, "the string has half of a surrogate pair");
    } else if (kind === "Date") {
      value = (value as Date).getTime();
      if (Number.isNaN(value)) this.#fail(row, "the Date is invalid");
    } else if (typeof value === "bigint" && BigInt.asIntN(64, value) !== value) {
      if ((value < 0 ? -value : value) >= DECIMAL_LIMIT) this.#fail(row, "it has over 38 digits");
      this.#wide = true;
    }
    this.#values[row] = value;
  }

  get format(): string {
    const integers = this.#wide ? "d:38,0" : "l";
    const formats = { integer: integers, BigInt: integers, double: "g", boolean: "b" };
    const others = { string: "u", Date: "tsm:", array: "+l", object: "+s" };
    return this.#kind ? { ...formats, ...others }[this.#kind] : "n";
  }

  /** False where the core reads no values. */
  get readable(): boolean {
    return this.#kind !== undefined && this.#kind !== "array" && this.#kind !== "object";
  }

  piece(start: number, end: number): Piece {
    const values = this.#values.slice(start, end);
    const present = (row: number) => values[row] !== undefined;
    const validity = values.includes(undefined) ? packBits(values.length, present) : null;
    return { ...this.#encode(values), validity };
  }

  #encode(values: unknown[]): Piece {
    switch (this.#kind) {
      case "string":
        return encodeStrings(values as (string | undefined)[]);
      case "double":
        return fixedPiece(new Float64Array(values as number[]), 8);
      case "boolean": {
        const bits = packBits(values.length, (row) => values[row] === true);
        return { layout: "bits", length: values.length, validity: null, values: bits };
      }
      default:
        return encodeIntegers(values as (number | bigint | undefined)[], this.#wide ? 2 : 1);
    }
  }

  #admit(kind: Kind, row: number): void {
    const common = this.#kind ? commonKind(this.#kind, kind) : kind;
    if (!common) {
      this.#fail(row, `its ${kind} does not mix with the ${this.#kind} in row ${this.#rowOfKind}`);
    }
    if (common !== this.#kind) this.#rowOfKind = row;
    this.#kind = common;
  }

  #fail(row: number, reason: string): never {
    throw new SluiceError("data", `column "${this.name}", row ${row}: ${reason}`);
  }
}

function encodeIntegers(values: readonly (number | bigint | undefined)[], words: number): Piece {
  const encoded = new BigInt64Array(values.length * words);
  for (let row = 0; row < values.length; row++) {
    const value = BigInt(values[row] ?? 0);
    encoded[row * words] = value;
    if (words === 2) encoded[row * words + 1] = value >> 64n;
  }
  return fixedPiece(encoded, 8 * words);
}

function encodeStrings(values: readonly (string | undefined)[]): Piece {
  const entries = new Map<string, number>();
  const indices = new Int32Array(values.length);
  values.forEach((value, row) => {
    if (value === undefined) return;
    let index = entries.get(value);
    if (index === undefined) entries.set(value, (index = entries.size));
    indices[row] = index;
  });
  const dictionary = [encodeUtf8([...entries.keys()])];
  return { layout: "indexed", length: values.length, validity: null, indices, dictionary };
}

function encodeUtf8(strings: readonly string[]): TextPiece {
  const MOST_BYTES_PER_UNIT = 3;
  const scratch = allocateText(
    strings.reduce((sum, { length }) => sum + length, 0) * MOST_BYTES_PER_UNIT,
  );
  const offsets = new Int32Array(strings.length + 1);
  const encoder = new TextEncoder();
  let done = 0;
  strings.forEach((text, index) => {
    offsets[index + 1] = done += encoder.encodeInto(text, scratch.subarray(done)).written;
  });
  return textPiece(offsets, scratch.slice(0, done));
}
