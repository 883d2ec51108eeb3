// One step of a join brings another source to the rows that are being scanned. Both sides are
// segments with a place for every column of the join.
#pragma once

#include <vector>

#include "function/expr.h"
#include "physical/merge/row_index.h"
#include "storage/table.h"

namespace sluice::exec::join {

// Any test may be null. An inner join's are repeated by the scan, so here they only spare work, and
// a row in which one raises an error goes on.
struct Condition {
  bool is_left = false;
  std::vector<ExprPtr> scanned_keys;
  std::vector<ExprPtr> other_keys;
  ExprPtr scanned_test;
  ExprPtr other_test;
  ExprPtr pair_test;
  ExprPtr live_test;  // What WHERE asks of the scanned side. It too is repeated.
};

// A source, whole. One without rows has a row of NULLs all the same, to give its columns a type.
struct OtherSide {
  Segment segment;
  u32 rows = 0;
};

[[nodiscard]] std::vector<size_t> inputs_of(std::span<const ExprPtr> exprs);
// The columns that the expressions read, at their places.
[[nodiscard]] Batch read_rows(const Segment& segment, std::span<const u32> rows,
                              std::span<const ExprPtr> exprs);
// The places in the batch where the test is TRUE. A row with an error throws, or else passes.
[[nodiscard]] Buffer<u32> passing(const ExprPtr& test, const Batch& batch, bool throws);
void keep_passing(const ExprPtr& test, const Segment& segment, bool throws, Buffer<u32>& rows);
[[nodiscard]] Batch evaluate_keys(std::span<const ExprPtr> keys, const Batch& inputs);

// The other side's rows that pass its test, by their keys. A NULL equals nothing.
class RowsByKey {
 public:
  RowsByKey(const OtherSide& other, const Condition& condition);

  // A number for each row of keys, which `rows_of` takes.
  [[nodiscard]] Buffer<u32> find(Batch keys) const { return index_.find(std::move(keys)); }
  // Ascending.
  [[nodiscard]] std::span<const u32> rows_of(u32 number) const {
    if (number == kNoRow) return {};
    return std::span(rows_).subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }

 private:
  physical::RowIndex index_;
  CountedVector<u32> starts_;
  Buffer<u32> rows_;
};

}  // namespace sluice::exec::join
