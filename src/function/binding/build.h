// Makes typed nodes, folding constants on the way.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "function/expr.h"

namespace sluice::binding {

[[nodiscard]] ExprPtr null_of(Type type);
[[nodiscard]] ExprPtr integer_of(Type type, i128 value);
[[nodiscard]] ExprPtr truth_of(bool value);
[[nodiscard]] ExprPtr text_of(std::string_view text);
[[nodiscard]] bool is_null_constant(const ExprPtr& expr);
[[nodiscard]] bool is_truth(const ExprPtr& expr, bool value);
// Of a VARCHAR. Nothing unless it is a constant, and not NULL.
[[nodiscard]] std::optional<std::string_view> constant_text(const ExprPtr& expr);

// A constant that fails stays a tree, so that it raises only if a live row reaches it.
[[nodiscard]] ExprPtr fold(Expr expr);
[[nodiscard]] ExprPtr call(Op op, Type type, std::vector<ExprPtr> args);
[[nodiscard]] ExprPtr cast_to(Type type, ExprPtr expr);
// The same, where a part of a nested value that does not convert becomes NULL.
[[nodiscard]] ExprPtr try_cast_to(Type type, const ExprPtr& expr);
// The same integer, or the same bytes.
[[nodiscard]] ExprPtr relabel(Type type, ExprPtr expr);
// Arithmetic on a BIGINT and a constant.
[[nodiscard]] ExprPtr with_big_integer(Op op, ExprPtr left, i64 right);
// An untyped NULL is an INTEGER wherever it must have a type.
[[nodiscard]] ExprPtr typed(ExprPtr expr);

// Also inside a nested value, as a result's column needs.
[[nodiscard]] ExprPtr typed_throughout(ExprPtr expr);
// With text in place of each ENUM, also inside a nested value.
[[nodiscard]] ExprPtr without_enums(ExprPtr expr);
// And of each time in the connection's zone, of which the writers of values know nothing.
[[nodiscard]] ExprPtr ready_to_write(ExprPtr expr);
[[nodiscard]] ExprPtr is_null(ExprPtr expr);

// As a BOOLEAN, or null when every row passes.
[[nodiscard]] ExprPtr as_filter(ExprPtr condition);
[[nodiscard]] ExprPtr negation(ExprPtr condition);
// And or Or over conditions of any castable type, with nested chains flattened.
[[nodiscard]] ExprPtr connect(Op op, const std::vector<ExprPtr>& conditions);

}  // namespace sluice::binding
