// Estimates how many rows each operator gives. No answer depends on it.
#pragma once

#include <unordered_map>

#include "optimizer/statistics.h"

namespace sluice::optimizer {

// One side's key in an equality.
struct KeyEstimate {
  ColumnStatistics column;
  double rows = 1;  // Of that side, after its filters.
};

// The share of all combinations of rows in which these keys are equal.
[[nodiscard]] double share_equal(std::span<const KeyEstimate> keys);

// What to multiply that by when two relations meet on several keys. Those are seldom independent,
// and are taken to be the smaller table's unique key at most.
[[nodiscard]] double correct_for_compound_key(std::span<const std::array<KeyEstimate, 2>> keys);

class Estimator {
 public:
  explicit Estimator(Statistics& statistics) : statistics_(statistics) {}

  // Sets its `rows`, to at least 1. Its inputs must have theirs.
  void estimate(logical::Node& node);
  [[nodiscard]] KeyEstimate of_key(const ExprPtr& key, double rows);
  // From the condition's form alone.
  [[nodiscard]] double guess_share(const ExprPtr& condition);

 private:
  [[nodiscard]] double rows_of(const logical::Node& node);
  [[nodiscard]] double share_of(std::span<const ExprPtr> conditions, const logical::Node& input);
  [[nodiscard]] double rows_of_join(const logical::Node& node, const logical::Join& join);
  [[nodiscard]] double rows_of_groups(const logical::Aggregate& aggregate, double rows);
  [[nodiscard]] double rows_of_union(const logical::Node& node, const logical::UnionAll& all);
  void derive(std::span<const logical::Computed> columns, double rows);

  Statistics& statistics_;
  std::unordered_map<logical::ColumnId, ColumnStatistics> columns_;
};

}  // namespace sluice::optimizer
