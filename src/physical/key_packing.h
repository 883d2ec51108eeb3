#pragma once

#include <span>
#include <vector>

#include "physical/program.h"

namespace sluice::physical {

// Some bits of a key's code, and their place in a word.
struct KeyField {
  size_t key;
  int from;
  int bits;
  size_t word;
  int to;

  [[nodiscard]] u64 mask() const { return ~u64{0} >> (64 - bits); }
  [[nodiscard]] u64 pack(u64 code) const { return ((code >> from) & mask()) << to; }
  [[nodiscard]] u64 unpack(u64 word) const { return ((word >> to) & mask()) << from; }
};

// Packs the codes of all keys into as few words as hold them, for hashing and comparing.
struct KeyPacking {
  KeyPacking(std::span<const int> key_bits, int word_bits);
  KeyPacking(std::span<const Operand> keys, int word_bits);

  // The codes of each key, from records that start with their packed keys.
  template <typename Word>
  [[nodiscard]] std::vector<Buffer<u64>> unpack(std::span<const Word* const> records) const {
    std::vector<Buffer<u64>> codes(key_count);
    for (Buffer<u64>& key : codes) key.assign(records.size(), 0);
    for (const KeyField field : fields) {
      u64* out = codes[field.key].data();
      for (const Word* record : records) *out++ |= field.unpack(record[field.word]);
    }
    return codes;
  }

  size_t key_count;
  std::vector<KeyField> fields;
  size_t words = 1;
};

}  // namespace sluice::physical
