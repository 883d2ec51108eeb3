#pragma once

#include <array>

#include "physical/merge/exact_sums.h"
#include "types/vector.h"

namespace sluice::physical {

// The sum of a set of rows that changes. Nothing rounds, so a row that leaves takes out exactly
// what it brought.
class RunningSum {
 public:
  // A row counts where `values` and any `partner` are not NULL. A `factor` is one of those two, and
  // they are then DOUBLEs. All must outlive this.
  RunningSum(const Vector& values, const Vector* partner, const Vector* factor);

  // `sign` is 1 for a row that enters, and -1 for one that leaves.
  void change(size_t row, int sign);

  [[nodiscard]] u64 count() const { return static_cast<u64>(count_); }
  // The union of `kSaw...` flags.
  [[nodiscard]] u8 non_finite() const;
  [[nodiscard]] const ExactSums& total() const { return total_; }

 private:
  void change_real(size_t row, int sign);

  const Vector& values_;
  const Vector* partner_;
  const Vector* factor_;
  i64 count_ = 0;
  std::array<i64, 3> non_finite_{};  // By the bit of their flag.
  ExactSums total_;
};

}  // namespace sluice::physical
