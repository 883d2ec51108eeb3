#pragma once

#include "physical/key_packing.h"

namespace sluice::physical {

// How a back end remembers which pairs of a group and a code it has met, for a Distinct measure.
// All its threads share the set, and the one that adds a pair counts it. A frequent pair is then
// only read, so skew costs nothing.
struct PairSet {
  // `density` is the share of rows that are expected to be live.
  PairSet(const GroupProgram& program, const Measure& measure, double density, int word_bits);

  // After an overflow.
  void grow();
  // How far a search goes before the set counts as full.
  [[nodiscard]] u32 probes() const;

  std::vector<Operand> parts;  // The keys, then the operand.
  // With this, a pair has the bit of the slot that its parts make. Otherwise they are packed and
  // hashed, and each word has its top bit set so that zero can mean free.
  bool is_bitmap = false;
  KeyPacking packing;
  u64 slots = 0;

 private:
  u64 enough_slots_;
};

// The most that the set takes in 32-bit words, unless its size was badly misjudged.
[[nodiscard]] u64 pair_set_words(std::span<const Operand> parts, u32 pairs);

}  // namespace sluice::physical
