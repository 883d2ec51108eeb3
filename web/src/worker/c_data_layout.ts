// Where the fields of include/sluice/arrow_abi.h lie in wasm32. Counts take 8 bytes, pointers 4.

export const SCHEMA = {
  format: 0,
  name: 4,
  metadata: 8,
  childCount: 24,
  children: 32,
  dictionary: 36,
  size: 48,
} as const;

export const ARRAY = {
  length: 0,
  nullCount: 8,
  bufferCount: 24,
  childCount: 32,
  buffers: 40,
  children: 44,
  dictionary: 48,
  size: 64,
} as const;
