#pragma once

#include <span>
#include <vector>

#include "base/workers.h"
#include "storage/codes.h"

namespace sluice {

// How a column's values are spread, in codes. Routing reads it; no answer depends on it.
struct Distribution {
  static constexpr size_t kBuckets = 64;
  static constexpr size_t kFrequent = 8;

  struct Frequent {
    u64 code;
    double share;  // Of all rows.
  };

  // An equi-depth histogram: `kBuckets + 1` codes with equal numbers of values between them.
  // Empty when every row is NULL.
  std::vector<u64> quantiles;
  std::vector<Frequent> frequent;  // Most frequent first.
  u64 distinct = 0;
  double mean_run_length = 1;
  bool sampled = false;  // Whether these are estimates.
};

[[nodiscard]] Distribution measure_distribution(const Codes& codes, const Encoding& encoding,
                                                Workers& workers);

// The combinations of codes that the rows of some columns hold, estimated from a sample.
struct Combinations {
  double count;
  double hottest_share;
};
[[nodiscard]] Combinations count_combinations(std::span<const Codes* const> columns);

}  // namespace sluice
