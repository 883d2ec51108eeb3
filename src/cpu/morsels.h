#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "cpu/simd.h"
#include "function/inspect.h"
#include "physical/program.h"

namespace sluice::cpu {

// A scan's row groups, cut into the stretches that threads take one at a time.
class Morsels {
 public:
  Morsels(const physical::Scan& scan, unsigned threads)
      : scan_(scan),
        size_(scan.terms >= kManyTerms
                  ? 1
                  : std::clamp<u32>(scan.group_count() / (8 * threads), 2, 32)) {}

  [[nodiscard]] size_t count() const { return ceil_div(scan_.group_count(), size_); }

  // Calls `body(row_group)` for each row group of a morsel.
  template <typename Body>
  void for_row_groups(size_t morsel, Body body) const {
    const size_t end = std::min<size_t>((morsel + 1) * size_, scan_.group_count());
    for (size_t index = morsel * size_; index < end; ++index) body(scan_.group_at(index));
  }

 private:
  const physical::Scan& scan_;
  u32 size_;
};

// Calls `body(first, count)` for each batch of a row group.
template <typename Body>
void for_batches(const physical::Scan& scan, u32 row_group, Body body) {
  const u32 end = std::min((row_group + 1) * kRowGroupRows, scan.rows);
  for (u32 first = row_group * kRowGroupRows; first < end; first += kBatchRows)
    body(first, std::min(kBatchRows, end - first));
}

// The least of the values that any thread has offered.
template <typename T>
class SharedMinimum {
 public:
  void offer(std::optional<T> value) {
    T seen = least_;
    while (value && *value < seen && !least_.compare_exchange_weak(seen, *value)) {
    }
  }
  [[nodiscard]] T or_largest() const { return least_; }
  [[nodiscard]] std::optional<T> get() const {
    const T least = least_;
    return least == ~T{0} ? std::nullopt : std::optional(least);
  }

 private:
  std::atomic<T> least_ = ~T{0};
};

}  // namespace sluice::cpu
