// Comparisons of rows, such as `(a, b) < (1, 2)`. As in DuckDB, a NULL in a row equals NULL and
// follows every value, so the result is never NULL.
#pragma once

#include <algorithm>

#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

[[nodiscard]] inline bool is_row(const syntax::Node& node) {
  return node.kind == syntax::Kind::Call && node.text == "row";
}

[[nodiscard]] inline bool tests_row_by_query(const syntax::Node& node) {
  return node.kind == syntax::Kind::Any && node.qualifier == "=" && is_row(node.args[0]);
}

// Whether it is compared value by value, which any back end can do. Any other row is a struct.
[[nodiscard]] inline bool tests_rows(const syntax::Node& node) {
  using syntax::Kind;
  if (node.kind == Kind::Any) return is_row(node.args[0]);
  return (node.kind == Kind::Comparison || node.kind == Kind::In || node.kind == Kind::Between) &&
         std::ranges::all_of(node.args, is_row);
}

// A Comparison, In or Between, with the values of each of its arguments.
[[nodiscard]] ExprPtr test_rows(const syntax::Node& test,
                                std::span<const std::vector<Operand>> rows);

}  // namespace sluice::sql
