export { type ErrorKind, SluiceError } from "./error.ts";
export type { Result } from "./result.ts";
export { Sluice } from "./sluice.ts";
export type * from "./types.ts";
