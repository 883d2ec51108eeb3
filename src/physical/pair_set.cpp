#include "physical/pair_set.h"

namespace sluice::physical {
namespace {

// What a pair takes in a hash table, roughly.
constexpr u64 kBitsForEachPair = 128;

std::vector<Operand> parts_of(const GroupProgram& program, const Measure& measure) {
  std::vector<Operand> parts = program.keys;
  parts.push_back(program.operands[measure.operand.value_or(0)]);
  return parts;
}

std::optional<u64> bitmap_slots(std::span<const Operand> parts, u64 pairs) {
  return slots_of(parts, std::min<u64>((kBitsForEachPair * pairs) + (1 << 16), ~u32{0} - 63));
}

u64 hashed_slots(u64 pairs) { return std::bit_ceil(std::max<u64>(pairs + (pairs / 2), 1024)); }

}  // namespace

PairSet::PairSet(const GroupProgram& program, const Measure& measure, double density, int word_bits)
    : parts(parts_of(program, measure)),
      packing(parts, word_bits - 1),
      enough_slots_(hashed_slots(program.scan.rows)) {
  const u64 pairs =
      std::min<u64>(measure.pairs, static_cast<u64>(1.5 * density * program.scan.rows));
  const std::optional<u64> bits = bitmap_slots(parts, pairs);
  is_bitmap = bits.has_value();
  slots = bits.value_or(std::min(hashed_slots(pairs), enough_slots_));
}

void PairSet::grow() {
  if (!is_bitmap) slots = std::min(4 * slots, enough_slots_);
}

u32 PairSet::probes() const { return slots == enough_slots_ ? static_cast<u32>(slots) : 128; }

u64 pair_set_words(std::span<const Operand> parts, u32 pairs) {
  // A set that starts small, for a filter, may grow past the size that would have done.
  return 4 * hashed_slots(pairs) * std::bit_ceil(KeyPacking(parts, 31).words);
}

}  // namespace sluice::physical
