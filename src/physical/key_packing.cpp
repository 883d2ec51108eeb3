#include "physical/key_packing.h"

namespace sluice::physical {
namespace {

std::vector<int> bits_of(std::span<const Operand> keys) {
  std::vector<int> bits;
  for (const Operand& key : keys) bits.push_back(bits_in(key.encoding.last_code()));
  return bits;
}

}  // namespace

KeyPacking::KeyPacking(std::span<const Operand> keys, int word_bits)
    : KeyPacking(bits_of(keys), word_bits) {}

KeyPacking::KeyPacking(std::span<const int> key_bits, int word_bits) : key_count(key_bits.size()) {
  int used = 0;
  for (size_t key = 0; key < key_count; ++key) {
    const int bits = key_bits[key];
    for (int from = 0; from < bits; from += fields.back().bits) {
      if (used == word_bits) {
        ++words;
        used = 0;
      }
      fields.push_back({key, from, std::min(bits - from, word_bits - used), words - 1, used});
      used += fields.back().bits;
    }
  }
}

}  // namespace sluice::physical
