// Which columns an expression reads, and which a plan offers or needs.
#pragma once

#include <algorithm>

#include "logical/plan.h"

namespace sluice::logical {

[[nodiscard]] inline bool contains(const ColumnSet& set, ColumnId id) {
  return std::ranges::binary_search(set, id);
}
[[nodiscard]] ColumnSet united(const ColumnSet& a, const ColumnSet& b);
[[nodiscard]] ColumnSet common(const ColumnSet& a, const ColumnSet& b);

// The value of a subquery that runs first is a constant to all of these.
[[nodiscard]] ColumnSet columns_in(std::span<const ExprPtr> exprs);
[[nodiscard]] inline ColumnSet columns_in(const ExprPtr& expr) { return columns_in({&expr, 1}); }
[[nodiscard]] bool reads_any(const ExprPtr& expr, const ColumnSet& columns);
[[nodiscard]] bool reads_only(const ExprPtr& expr, const ColumnSet& columns);
[[nodiscard]] bool reads_subquery(const ExprPtr& expr);

// What the operator's own expressions read.
[[nodiscard]] ColumnSet columns_read_by(const Node& node);
// What its reader can use.
[[nodiscard]] ColumnSet columns_of(const Node& node);
// Those of them that it does use, with their types.
[[nodiscard]] std::vector<TypedColumn> needed_columns(const Node& node);
// Whether they include the columns of that input.
[[nodiscard]] bool passes_columns(const Node& node, size_t input);

// What the tree reads of the queries around it, with the names of recursions that it is part of.
[[nodiscard]] ColumnSet free_columns(const Node& root);
// An Input for each of these columns that the tree reads.
[[nodiscard]] std::vector<ExprPtr> mentions_of(const ColumnSet& columns, const Node& root);

// The condition as a comparison of an expression of the left columns with one of the right.
[[nodiscard]] std::optional<Comparison> as_comparison(const ExprPtr& condition,
                                                      const ColumnSet& left,
                                                      const ColumnSet& right);
[[nodiscard]] inline bool is_equality(const Comparison& comparison) {
  return comparison.op == Op::Equal || comparison.op == Op::NotDistinct;
}
[[nodiscard]] inline ExprPtr as_condition(const Comparison& comparison) {
  return make_call(comparison.op, TypeId::Boolean, {comparison.left, comparison.right});
}

// Without casts that change no value and cannot fail, such as from INTEGER to BIGINT.
[[nodiscard]] ExprPtr without_widening(const ExprPtr& expr);

}  // namespace sluice::logical
