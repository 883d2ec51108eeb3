export type ErrorKind =
  /** The text is not SQL. */
  | "syntax"
  /** An unknown name, or types that do not fit. */
  | "binding"
  /** Valid input that Sluice refuses by name. */
  | "unsupported"
  /** A value overflowed, failed a cast or left a function's domain. */
  | "data"
  /** A file is missing, unreadable or malformed. */
  | "file"
  /** A forced back end is absent, failed, or cannot run the query. */
  | "backend"
  /** The engine ran out of memory. Its tables are as they were. */
  | "memory"
  /** The connection is closed, or its worker has failed. */
  | "closed"
  /** A fault of Sluice's own. */
  | "internal";

/** The message names the cause and the place. An aborted call rejects with its signal's reason. */
export class SluiceError extends Error {
  override readonly name = "SluiceError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** By name, because the Parquet reader's bundle has its own copy of the class. */
export function isSluiceError(error: unknown): error is SluiceError {
  return error instanceof Error && error.name === "SluiceError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
