// A call of an aggregate function, with its arguments typed.
#pragma once

#include "function/expr.h"

namespace sluice {

enum class AggregateKind : u8 {
  Count,
  Sum,
  Avg,
  Min,
  Max,
  // These three need the group's values, and not just a total of them.
  Quantile,
  Least,  // This and the next give a row for each of `places` values, from the most extreme.
  Greatest,
  ArgMin,  // The least argument among the rows where `second` is least.
  ArgMax,  // The least among those where it is greatest.
  // Of DOUBLEs. The planner builds the rest from `Sum` and these two sums.
  Squares,
  Products,
  Variance,
  Deviation,
  Covariance,
  Correlation,
  // The rest are holistic: only a window computes them, from each frame's values.
  DiscreteQuantile,  // `second` is the fraction, if that is an exact constant.
  Mode,
  MedianDeviation,
  Entropy,
  // These take the values in the frame's order, and not in their own.
  StringAgg,  // `second` is the separator, a constant. It concatenates lists too.
  Product,
  Skewness,
  Kurtosis,
  BitAnd,
  BitOr,
  BitXor,
};

// For one of the last three.
constexpr i128 combine_bits(AggregateKind kind, i128 a, i128 b) {
  if (kind == AggregateKind::BitAnd) return a & b;
  return kind == AggregateKind::BitOr ? a | b : a ^ b;
}

struct AggregateCall {
  AggregateKind kind = AggregateKind::Count;
  Type type;              // Of the result.
  ExprPtr argument;       // Null for count(*). For Sum and Avg: an integer, a decimal or a float.
  ExprPtr filter;         // Null, or BOOLEAN.
  bool distinct = false;  // Never for Min and Max, or with a second argument.
  ExprPtr second;         // If set, a row counts only where this is not NULL either.
  bool of_sample = false;
  double fraction = 0;  // Of a quantile. A negative one counts from the greatest value.
  u32 places = 1;

  [[nodiscard]] bool is_list() const {
    return kind == AggregateKind::Least || kind == AggregateKind::Greatest;
  }
  [[nodiscard]] bool is_arg_extreme() const {
    return kind == AggregateKind::ArgMin || kind == AggregateKind::ArgMax;
  }
  [[nodiscard]] bool is_holistic() const { return kind >= AggregateKind::DiscreteQuantile; }
  [[nodiscard]] bool needs_values() const { return is_list() || kind == AggregateKind::Quantile; }
};

// Some of the expressions are null.
template <typename AnyCall, typename Visit>
void for_aggregate_exprs(AnyCall& call, Visit visit) {
  for (auto* expr : {&call.argument, &call.second, &call.filter}) visit(*expr);
}

}  // namespace sluice
