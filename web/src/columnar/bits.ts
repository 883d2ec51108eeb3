/** Bits from the least significant, starting `offset` bits into `bytes`. */
export interface Bits {
  bytes: Uint8Array;
  offset: number;
}

export function zeroBits(count: number): Bits {
  return { bytes: new Uint8Array(Math.ceil(count / 8)), offset: 0 };
}

export function bitAt({ bytes, offset }: Bits, index: number): boolean {
  const at = offset + index;
  return (((bytes[at >>> 3] ?? 0) >> (at & 7)) & 1) === 1;
}

export function setBit({ bytes, offset }: Bits, index: number): void {
  const at = offset + index;
  bytes[at >>> 3] = (bytes[at >>> 3] ?? 0) | (1 << (at & 7));
}

export function packBits(count: number, isSet: (index: number) => boolean): Bits {
  const bits = zeroBits(count);
  for (let index = 0; index < count; index++) if (isSet(index)) setBit(bits, index);
  return bits;
}

/** A run without bits counts as all set. */
export function concatBits(runs: readonly { length: number; bits: Bits | null }[]): Bits {
  const whole = zeroBits(runs.reduce((count, run) => count + run.length, 0));
  let done = 0;
  for (const { length, bits } of runs) {
    for (let index = 0; index < length; index++) {
      if (!bits || bitAt(bits, index)) setBit(whole, done + index);
    }
    done += length;
  }
  return whole;
}
