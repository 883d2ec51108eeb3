/** A table of FlatBuffers. Fields are numbered as declared, and a read past the end throws. */
export class FlatTable {
  readonly #view: DataView;
  readonly #start: number;

  /** `link` is the place of the offset that leads to the table. */
  constructor(view: DataView, link = 0) {
    this.#view = view;
    this.#start = link + view.getUint32(link, true);
  }

  byte(field: number, absent = 0): number {
    const at = this.#place(field);
    return at ? this.#view.getUint8(at) : absent;
  }

  long(field: number): number {
    const at = this.#place(field);
    return at ? this.#longAt(at) : 0;
  }

  text(field: number): string {
    const bytes = Uint8Array.from(this.vector(field, 1), (at) => this.#view.getUint8(at));
    return new TextDecoder().decode(bytes);
  }

  table(field: number): FlatTable | undefined {
    const at = this.#place(field);
    return at ? new FlatTable(this.#view, at) : undefined;
  }

  tables(field: number): FlatTable[] {
    return this.vector(field, 4).map((at) => new FlatTable(this.#view, at));
  }

  /** A vector of structures, each as `count` 64-bit numbers. */
  structures(field: number, count: number): number[][] {
    return this.vector(field, 8 * count).map((at) =>
      Array.from({ length: count }, (_, index) => this.#longAt(at + 8 * index)),
    );
  }

  /** The places of a vector's elements. */
  vector(field: number, stride: number): number[] {
    const at = this.#place(field);
    if (!at) return [];
    const start = at + this.#view.getUint32(at, true) + 4;
    const length = this.#view.getUint32(start - 4, true);
    if (start + length * stride > this.#view.byteLength) throw new Error("a list overruns");
    return Array.from({ length }, (_, index) => start + index * stride);
  }

  #longAt(at: number): number {
    return Number(this.#view.getBigInt64(at, true));
  }

  #place(field: number): number {
    const slots = this.#start - this.#view.getInt32(this.#start, true);
    const slot = 4 + 2 * field;
    if (slot >= this.#view.getInt16(slots, true)) return 0;
    const offset = this.#view.getInt16(slots + slot, true);
    return offset && this.#start + offset;
  }
}
