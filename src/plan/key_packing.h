#pragma once

#include <span>
#include <vector>

#include "plan/program.h"

namespace sluice::plan {

// Some bits of a key's code, and their place in a word.
struct KeyField {
  size_t key;
  int from;
  int bits;
  size_t word;
  int to;

  [[nodiscard]] u64 mask() const { return ~u64{0} >> (64 - bits); }
  [[nodiscard]] u64 pack(u64 code) const { return ((code >> from) & mask()) << to; }
};

// Packs the codes of all keys into as few words as hold them, for hashing and comparing.
struct KeyPacking {
  KeyPacking(std::span<const Operand> keys, int word_bits);

  // The codes of each key, from records that start with their packed keys.
  template <typename Word>
  [[nodiscard]] std::vector<Buffer<u64>> unpack(std::span<const Word* const> records) const {
    std::vector<Buffer<u64>> codes(key_count, Buffer<u64>(records.size(), 0));
    for (const KeyField field : fields) {
      u64* out = codes[field.key].data();
      for (const Word* record : records)
        *out++ |= ((u64{record[field.word]} >> field.to) & field.mask()) << field.from;
    }
    return codes;
  }

  size_t key_count;
  std::vector<KeyField> fields;
  size_t words = 1;
};

}  // namespace sluice::plan
