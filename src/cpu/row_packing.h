#pragma once

#include "cpu/addends.h"
#include "physical/key_packing.h"

namespace sluice::cpu {

// A batch of packed rows, word by word.
using PackedRows = std::vector<BatchArray<u64>>;

// Calls `body` with the count as a constant if it is small, so that loops over it unroll. Were it
// not inlined, those loops would load what they capture again after each store.
template <size_t kMost, typename Body>
[[gnu::always_inline]] inline void with_small_count(size_t count, Body&& body) {
  if constexpr (kMost == 0) {
    body(count);
  } else if (count == kMost) {
    body(std::integral_constant<size_t, kMost>());
  } else {
    with_small_count<kMost - 1>(count, body);
  }
}

// A row in as few 64-bit words as hold it: its key, then whatever its addends are made from.
// Partitioning is bound by the bytes that it moves.
class RowPacking {
 public:
  explicit RowPacking(const physical::GroupProgram& program);

  [[nodiscard]] size_t words() const { return all_.words; }
  [[nodiscard]] size_t key_words() const { return key_.words; }
  // The key's bits of one of its words.
  [[nodiscard]] u64 key_mask(size_t word) const {
    return word + 1 < key_.words ? ~u64{0} : last_mask_;
  }
  // If set, the key is its slot, one of this many.
  [[nodiscard]] std::optional<u32> slots() const { return slots_; }

  void pack(const RowCodes& rows, PackedRows& out) const;
  // Leaves out the keys.
  void unpack(const PackedRows& packed, u32 count, RowCodes& out) const;
  [[nodiscard]] std::vector<Buffer<u64>> keys_of(std::span<const u64* const> records) const;

 private:
  struct Item {
    enum class Kind : u8 { Slot, Key, Operand, Null, Condition };

    Kind kind;
    size_t index;
    int bits;
  };

  static std::vector<Item> items_of(const physical::GroupProgram& program,
                                    std::optional<u32> slots);
  [[nodiscard]] physical::KeyPacking packing_of(Item::Kind last) const;

  const physical::GroupProgram& program_;
  std::optional<u32> slots_;
  std::vector<Item> items_;
  physical::KeyPacking key_;
  physical::KeyPacking all_;
  u64 last_mask_ = 0;
};

}  // namespace sluice::cpu
