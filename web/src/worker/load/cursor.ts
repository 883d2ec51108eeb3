/** Below this many bytes, a loop is faster than making a view to copy from. */
const SHORT_COPY = 48;

/** Reads bytes in order, and throws rather than pass their end. */
export class Cursor {
  readonly view: DataView;
  offset = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get remaining(): number {
    return this.#bytes.length - this.offset;
  }

  byte(): number {
    return this.view.getUint8(this.#advance(1));
  }

  uint32(): number {
    return this.view.getUint32(this.#advance(4), true);
  }

  take(length: number): Uint8Array {
    return this.#bytes.subarray(this.#advance(length), this.offset);
  }

  copyTo(target: Uint8Array, at: number, length: number): void {
    if (length > SHORT_COPY) return target.set(this.take(length), at);
    const start = this.#advance(length);
    for (let index = 0; index < length; index++)
      target[at + index] = this.#bytes[start + index] ?? 0;
  }

  #advance(length: number): number {
    if (!(length >= 0 && length <= this.remaining)) throw new Error("the data ends too soon");
    this.offset += length;
    return this.offset - length;
  }
}
