#pragma once

#include <vector>

#include "cpu/simd.h"

namespace sluice::cpu {

// The masks that one thread has made of the row group that it is in, for other queries to reuse.
class RangeCache {
 public:
  struct Range {
    const Column* column;
    u64 low;
    u64 span;

    bool operator==(const Range&) const = default;
  };

  // The mask of the batch that starts at row `first`. `make(mask)` fills one that is new.
  template <typename Make>
  const Mask& mask_of(const Range& range, u32 first, Make make) {
    if (std::exchange(row_group_, first / kRowGroupRows) != row_group_) used_ = 0;
    Entry& entry = entry_for(range);
    const u32 batch = first % kRowGroupRows / kBatchRows;
    if (!std::exchange(entry.made[batch], true)) make(entry.masks[batch]);
    return entry.masks[batch];
  }

 private:
  static constexpr u32 kBatches = kRowGroupRows / kBatchRows;
  // Bounds the search. Further ranges take turns in the last entry.
  static constexpr size_t kMostRanges = 32;

  struct Entry {
    Range range{};
    std::array<bool, kBatches> made{};
    std::array<Mask, kBatches> masks{};
  };

  Entry& entry_for(const Range& range) {
    for (Entry& entry : std::span(entries_).first(used_)) {
      if (entry.range == range) return entry;
    }
    used_ = std::min(used_ + 1, kMostRanges);
    if (entries_.size() < used_) entries_.emplace_back();
    Entry& entry = entries_[used_ - 1];
    entry.range = range;
    entry.made = {};
    return entry;
  }

  u32 row_group_ = 0;
  size_t used_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace sluice::cpu
