#include <algorithm>

#include "cpu/group_table.h"

namespace sluice::cpu {
namespace {

// Rows of one key in a row would each wait for the previous one's store. Neighbouring rows use
// different copies of a small table instead, while the copies fit the L1 cache.
constexpr u32 kMostCopies = 8;
constexpr size_t kCopiedBytes = 16 << 10;
constexpr u32 kPartSlots = 8192;

class DirectTable final : public GroupTable {
 public:
  DirectTable(const StateLayout& layout, u32 slots)
      : layout_(layout), slots_(slots), words_(static_cast<u32>(layout.size())) {
    const size_t bytes = size_t{slots} * words_ * sizeof(u64);
    while (slots > 1 && copies_ < kMostCopies && 2 * copies_ * bytes <= kCopiedBytes) copies_ *= 2;
    for (u32 i = 0; i < copy_offsets_.size(); ++i) copy_offsets_[i] = i % copies_ * words_;
    states_.resize(size_t{slots} * copies_ * words_);
  }

  void add(std::span<const OperandCodes> keys, const Addends& addends, u32 count) override {
    if (slots_ == 1) {
      addends.reduce(states_.data(), count);
      return;
    }
    const u32* slots = keys[0].narrow_codes.data();
    for (size_t key = 1; key < keys.size(); ++key) {
      simd::append_digit(slots, radix(key), keys[key].narrow_codes.data(), count, offsets_.data());
      slots = offsets_.data();
    }
    simd::append_digit(slots, copies_ * words_, copy_offsets_.data(), count, offsets_.data());
    addends.scatter(states_.data(), offsets_.data(), count);
  }

  [[nodiscard]] size_t part_count() const override { return ceil_div(slots_, kPartSlots); }

  [[nodiscard]] plan::Groups merge(std::span<GroupTable* const> tables,
                                   size_t part) const override {
    const auto first = static_cast<u32>(part * kPartSlots);
    const u32 count = std::min(kPartSlots, slots_ - first);
    std::vector<u64> totals(size_t{count} * words_);
    for (const GroupTable* table : tables) {
      const u64* state =
          &static_cast<const DirectTable*>(table)->states_[size_t{first} * copies_ * words_];
      for (size_t slot = 0; slot < count; ++slot) {
        for (u32 copy = 0; copy < copies_; ++copy, state += words_) {
          if (state[0] != 0) layout_.merge(&totals[slot * words_], state);
        }
      }
    }
    Buffer<u32> slots;
    Buffer<const u64*> records;
    for (u32 slot = 0; slot < count; ++slot) {
      const u64* const state = &totals[size_t{slot} * words_];
      if (state[0] == 0) continue;
      slots.push_back(first + slot);
      records.push_back(state);
    }
    return {records.size(), layout_.program.keys_of(std::move(slots)),
            layout_.measures_of(records, 0)};
  }

 private:
  [[nodiscard]] u32 radix(size_t key) const {
    return static_cast<u32>(layout_.program.keys[key].encoding.last_code() + 1);
  }

  const StateLayout& layout_;
  u32 slots_;
  u32 words_;
  u32 copies_ = 1;
  std::vector<u64> states_;  // By slot, then copy, then word.
  BatchArray<u32> copy_offsets_{};
  BatchArray<u32> offsets_{};
};

}  // namespace

std::unique_ptr<GroupTable> make_direct_table(const StateLayout& layout, u32 slots) {
  return std::make_unique<DirectTable>(layout, slots);
}

}  // namespace sluice::cpu
