#include "plan/key_packing.h"

namespace sluice::plan {

KeyPacking::KeyPacking(std::span<const Operand> keys, int word_bits) : key_count(keys.size()) {
  int used = 0;
  for (size_t key = 0; key < keys.size(); ++key) {
    const int key_bits = bits_in(keys[key].encoding.last_code());
    for (int from = 0; from < key_bits; from += fields.back().bits) {
      if (used == word_bits) {
        ++words;
        used = 0;
      }
      fields.push_back({key, from, std::min(key_bits - from, word_bits - used), words - 1, used});
      used += fields.back().bits;
    }
  }
}

}  // namespace sluice::plan
