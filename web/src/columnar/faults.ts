import { type ErrorKind, isSluiceError, messageOf, SluiceError } from "../error.ts";

/** What a decoder threw, as an error that starts with its place. Its own kind comes first. */
export function faultAt(place: string, error: unknown, kind: ErrorKind): SluiceError {
  const message = messageOf(error);
  if (isSluiceError(error)) kind = error.kind;
  else if (/allocation failed|out of memory/i.test(message)) kind = "memory";
  return new SluiceError(kind, place ? `${place}: ${message}` : message);
}

export function within<T>(place: string, kind: ErrorKind, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw faultAt(place, error, kind);
  }
}
