#include "exec/join/word_index.h"

#include <numeric>

#include "base/stretches.h"
#include "storage/gather.h"

namespace sluice::exec::join {

bool WordIndex::uses_bitmap(u128 range, u64 expected) {
  // With its ranks, the bitmap then takes no more room than a table of twice as many words would.
  constexpr u64 kBitsForEachWord = 128;
  constexpr u64 kAlwaysFewBits = u64{1} << 18;
  return range <= std::clamp(kBitsForEachWord * expected, kAlwaysFewBits, u64{1} << 31);
}

Task<WordIndex> WordIndex::make(u128 range, u64 expected, Workers& workers) {
  WordIndex index;
  if (uses_bitmap(range, expected)) {
    index.bitmap_ = co_await Bitmap::empty(static_cast<u64>(range), workers);
    co_return index;
  }
  // A small table can afford to be sparse, so that a search seldom takes a second step.
  const int bits =
      std::min(31, bits_in(expected < Stretches::kUsual ? (4 * expected) + 1 : expected * 3 / 2));
  index.shift_ = 64 - bits;
  index.slots_.resize((size_t{1} << bits) + 1);
  const Stretches::Body clear = [&](size_t first, size_t count) {
    std::fill_n(&index.slots_[first], count, kFree);
  };
  co_await Stretches(index.slots_.size(), 4 * Stretches::kUsual).run(clear, workers);
  co_return index;
}

void WordIndex::first_slots(std::span<const u64> words, u32* slots) const {
  for (size_t at = 0; at < words.size(); ++at) {
    slots[at] = static_cast<u32>((mix_hash(0, words[at]) * 0xd6e8feb86659fd93) >> shift_);
    __builtin_prefetch(&slots_[slots[at]]);
  }
}

bool WordIndex::add(std::span<const u64> words) {
  constexpr u32 kLongestSearch = 4096;
  if (slots_.empty()) {
    bitmap_.add(words);
    return true;
  }
  std::array<u32, kBatch> first;
  first_slots(words, first.data());
  const auto mask = static_cast<u32>(slots_.size() - 2);
  u32 added = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    const u64 stored = words[at] == kFree ? 0 : words[at];
    u32 slot = words[at] == kFree ? mask + 1 : first[at];
    for (u32 steps = 0;; slot = (slot + 1) & mask) {
      u64 seen = load_relaxed(slots_[slot]);
      if (seen == kFree && __atomic_compare_exchange_n(&slots_[slot], &seen, stored, false,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        ++added;
        break;
      }
      if (seen == stored) break;
      if (++steps == kLongestSearch) return false;
    }
  }
  // A search for a word that is absent must meet a free slot.
  return __atomic_add_fetch(&distinct_, added, __ATOMIC_RELAXED) <= mask - (mask / 8);
}

Task<Done> WordIndex::finish(Workers& workers) {
  if (!slots_.empty()) co_return Done{};
  co_await bitmap_.rank_members(workers);
  distinct_ = bitmap_.count();
  co_return Done{};
}

u32 WordIndex::numbers() const {
  return slots_.empty() ? distinct_ : static_cast<u32>(slots_.size());
}

void WordIndex::find(std::span<const u64> words, u32* numbers) const {
  if (slots_.empty()) return bitmap_.find(words, numbers);
  first_slots(words, numbers);
  const u64* const slots = slots_.data();
  const auto mask = static_cast<u32>(slots_.size() - 2);
  // Each round takes one step for the words that are still sought, so that none branches on a slot.
  std::array<u32, kBatch> sought;
  std::iota(sought.begin(), sought.begin() + std::ssize(words), 0);
  for (size_t count = words.size(); count != 0;) {
    size_t left = 0;
    for (const u32 at : std::span(sought).first(count)) {
      const u32 slot = numbers[at];
      const u64 seen = slots[slot];
      const u32 is_free = seen == kFree ? 1 : 0;
      const u32 goes_on = (seen != words[at] ? 1 : 0) & (is_free ^ 1);
      numbers[at] = ((slot + goes_on) & mask) | -is_free;
      sought[left] = at;
      left += goes_on;
    }
    count = left;
  }
  if (slots[mask + 1] == kFree) return;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] == kFree) numbers[at] = mask + 1;
  }
}

}  // namespace sluice::exec::join
