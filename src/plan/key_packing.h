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

  // Adds a group's keys to `groups`.
  template <typename Word>
  void append_keys(const Word* packed, Groups& groups) const {
    for (Buffer<u64>& key : groups.keys) key.push_back(0);
    for (const KeyField& field : fields) {
      groups.keys[field.key].back() |= ((u64{packed[field.word]} >> field.to) & field.mask())
                                       << field.from;
    }
  }

  std::vector<KeyField> fields;
  size_t words = 1;
};

}  // namespace sluice::plan
