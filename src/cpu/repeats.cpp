#include "cpu/repeats.h"

namespace sluice::cpu {
namespace {

constexpr u32 kCopies = 8;
constexpr u32 kFewRows = 48;

}  // namespace

Repeats::Repeats(const StateLayout& layout)
    : layout_(layout), states_(size_t{2} * kCopies * layout.size()) {
  for (u32 row = 0; row < copy_offsets_.size(); ++row)
    copy_offsets_[row] = row % kCopies * static_cast<u32>(layout.size());
}

u32 Repeats::find_runs(const u32* slots, u32 count, u32 length) {
  if (count < kFewRows || (slots[0] != slots[2] && slots[count - 3] != slots[count - 1])) return 0;
  Mask starts;
  simd::mark_changes(slots, count, starts);
  const u32 runs = simd::count_marked(starts) + 1;
  if (runs * length > count) return 0;
  simd::list_marked(starts, 0, scratch_.data());
  scratch_[runs - 1] = count;
  return runs;
}

void Repeats::total_runs(const u32* slots, u32 runs, const Addends& addends, const Take& take) {
  for (u32 run = 0, first = 0; run < runs; first = scratch_[run++]) {
    std::fill_n(states_.begin(), layout_.size(), 0);
    addends.reduce(states_.data(), first, scratch_[run] - first);
    take(slots[first], states_.data());
  }
}

std::optional<u32> Repeats::hot_slot(const u32* slots, u32 count) {
  if (count < kFewRows) return std::nullopt;
  const std::array sample = {slots[0], slots[count / 4], slots[count / 2], slots[count - 1]};
  for (const u32 slot : sample) {
    if (std::ranges::count(sample, slot) > 1) return slot;
  }
  return std::nullopt;
}

u32 Repeats::total_hot_rows(const u32* slots, u32 count, u32 hot, const Addends& addends,
                            const Take& take, u32* others) {
  const size_t words = layout_.size();
  std::fill_n(states_.begin(), kCopies * words, 0);
  std::transform(copy_offsets_.data(), copy_offsets_.data() + count, scratch_.data(),
                 [idle = static_cast<u32>(kCopies * words)](u32 offset) { return idle + offset; });
  simd::replace_where(slots, hot, copy_offsets_.data(), count, scratch_.data());
  addends.scatter(states_.data(), scratch_.data(), count);
  for (size_t copy = 1; copy < kCopies; ++copy)
    layout_.merge(states_.data(), &states_[copy * words]);
  take(hot, states_.data());

  Mask cold{};
  simd::mark_range({slots, sizeof(u32), count}, u64{hot} + 1, ~u32{0} - 1, cold);
  if (count % 64 != 0) cold[count / 64] &= (u64{1} << (count % 64)) - 1;
  simd::list_marked(cold, 0, others);
  return simd::count_marked(cold);
}

}  // namespace sluice::cpu
