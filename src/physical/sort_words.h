// A row's sort keys as one string of bits that sorts upwards, cut into words. Each key takes only
// the bits of its codes, so most sorts have a single word.
#pragma once

#include <span>
#include <vector>

#include "storage/column.h"

namespace sluice::physical {

struct SortColumn {
  ColumnPtr column;
  bool descending = false;
  bool nulls_first = false;
  bool ties_zeros = true;  // If not, -0.0 is less than 0.0.
};

// A number for each code of a column, some bits of which go to a word.
struct SortField {
  const Column* column;
  u64 null_code;
  bool has_nulls;
  u64 of_null = 0;
  u64 negative_zero;  // Its code, if the next is that of 0.0, with which it ties.
  bool has_both_zeros = false;
  u64 factor = 1;  // Any other code becomes `offset + factor * code`.
  u64 offset = 0;
  int from = 0;
  int to = 0;
  u64 mask = 0;
};

struct SortWord {
  std::vector<SortField> fields;
  u64 partition_bits = 0;
  int free_bits = 64;  // The lowest.
};

// At least one. The first `partitioning` columns say which partition a row is in.
[[nodiscard]] std::vector<SortWord> sort_words(std::span<const SortColumn> columns,
                                               size_t partitioning);

}  // namespace sluice::physical
