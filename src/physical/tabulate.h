// Evaluates an expression of one column ahead of the scan, and makes a leaf of the results.
#pragma once

#include "physical/program.h"

namespace sluice::physical {

// An expression's value on each piece of a column's codes, that of NULL included.
struct Tabulation {
  ColumnPtr column;
  std::vector<u64> edges;     // As in `Lookup`.
  std::vector<Vector> parts;  // Of the values. Only many, or costly ones, come in several.
  Workers* workers = nullptr;

  [[nodiscard]] Vector values() const;
};

// Keys want codes without gaps; arithmetic wants codes that it can add up.
enum class Use : u8 { Key, Arithmetic };

// A table of this many entries takes a fraction of a millisecond to fill.
inline constexpr u64 kFewCodes = u64{1} << 16;

// Nothing when the column has many codes and the expression is no step function of them. A
// dictionary's codes count as few, unless it `is_optional`.
[[nodiscard]] std::optional<Tabulation> tabulate(const ExprPtr& expr, const ColumnPtr& column,
                                                 const PlanningContext& context, bool is_optional);

// Planning cannot suspend. So its caller evaluates a long expression, and then plans again.
struct NeedsEvaluation {
  ExprPtr expr;
  ColumnPtr column;
};
Task<EvaluatedAhead> evaluate_ahead(NeedsEvaluation wanted, Workers& workers);

[[nodiscard]] Leaf column_leaf(const ColumnPtr& column);
// A range if the values are a predicate that holds on one, else a lookup.
[[nodiscard]] Leaf tabulated_leaf(Tabulation table, Use use);

}  // namespace sluice::physical
