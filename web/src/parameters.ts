// JavaScript values as SQL parameters.
import { SluiceError } from "./error.ts";
import type { WireParameter } from "./protocol.ts";
import type { Parameters } from "./types.ts";

type TypedText = [type: string, text: string | null];

/** Encoding would silently replace half of a surrogate pair. */
export function requireText(value: unknown, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string`);
  if (!value.isWellFormed()) throw new SluiceError("data", `${what} holds half a surrogate pair`);
  return value;
}

function integer(value: bigint, what: string): TypedText {
  const text = String(value);
  if (BigInt.asIntN(32, value) === value) return ["INTEGER", text];
  if (BigInt.asIntN(64, value) === value) return ["BIGINT", text];
  if (BigInt.asUintN(64, value) === value) return ["UBIGINT", text];
  if (BigInt.asIntN(128, value) === value) return ["HUGEINT", text];
  throw new SluiceError("unsupported", `${what} does not fit HUGEINT; pass a number`);
}

function timestamp(value: Date, what: string): TypedText {
  if (Number.isNaN(value.getTime())) throw new SluiceError("data", `${what} is an invalid Date`);
  const rest = value.toISOString().slice(-20, -1).replace("T", " ");
  const year = value.getUTCFullYear();
  return ["TIMESTAMP", `${year < 0 ? "-" : ""}${String(Math.abs(year)).padStart(4, "0")}${rest}`];
}

function typedText(value: unknown, what: string): TypedText {
  if (value === null) return ["NULL", null];
  if (value instanceof Date) return timestamp(value, what);
  switch (typeof value) {
    case "boolean":
      return ["BOOLEAN", String(value)];
    case "string":
      return ["VARCHAR", requireText(value, what)];
    case "bigint":
      return integer(value, what);
    case "number":
      if (Object.is(value, -0)) return ["DOUBLE", "-0.0"];
      return Number.isSafeInteger(value) ? integer(BigInt(value), what) : ["DOUBLE", String(value)];
    default:
      throw new SluiceError(
        "unsupported",
        `${what} is ${value === undefined ? "undefined" : `of type ${typeof value}`}; it may be null, a boolean, a number, a BigInt, a string or a Date`,
      );
  }
}

export function encodeParameters(parameters: Parameters | null | undefined): WireParameter[] {
  if (parameters === undefined || parameters === null) return [];
  if (Array.isArray(parameters)) {
    return Array.from(parameters, (value, at) => ["", ...typedText(value, `parameter ${at + 1}`)]);
  }
  if (typeof parameters !== "object" || parameters instanceof Date) {
    throw new TypeError("params must be an array or an object");
  }
  return Object.entries(parameters).map(([name, value]) => [
    name,
    ...typedText(value, `parameter $${name}`),
  ]);
}
