#include "logical/columns.h"

#include <iterator>

#include "function/inspect.h"
#include "function/rewrite.h"
#include "logical/walk.h"

namespace sluice::logical {
namespace {

bool is_column(const Expr& expr) {
  return expr.op == Op::Input && expr.index < kFirstSubqueryValue;
}

void append_columns(const Expr& expr, std::vector<ColumnId>& ids) {
  if (is_column(expr)) ids.push_back(expr.index);
  for (const ExprPtr& arg : expr.args) append_columns(*arg, ids);
}

ColumnSet as_set(std::vector<ColumnId> ids) {
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

void append_offered(const Node& node, std::vector<ColumnId>& ids) {
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    if (passes_columns(node, input)) append_offered(*node.inputs[input], ids);
  }
  for_new_columns(node, [&](ColumnId id, Type) { ids.push_back(id); });
}

}  // namespace

ColumnSet united(const ColumnSet& a, const ColumnSet& b) {
  ColumnSet all;
  all.reserve(a.size() + b.size());
  std::ranges::set_union(a, b, std::back_inserter(all));
  return all;
}

ColumnSet common(const ColumnSet& a, const ColumnSet& b) {
  ColumnSet both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

ColumnSet columns_in(std::span<const ExprPtr> exprs) {
  std::vector<ColumnId> ids;
  for (const ExprPtr& expr : exprs) {
    if (expr) append_columns(*expr, ids);
  }
  return as_set(std::move(ids));
}

bool reads_any(const ExprPtr& expr, const ColumnSet& columns) {
  if (is_column(*expr)) return contains(columns, expr->index);
  return std::ranges::any_of(expr->args,
                             [&](const ExprPtr& arg) { return reads_any(arg, columns); });
}

bool reads_only(const ExprPtr& expr, const ColumnSet& columns) {
  if (is_column(*expr)) return contains(columns, expr->index);
  return std::ranges::all_of(expr->args,
                             [&](const ExprPtr& arg) { return reads_only(arg, columns); });
}

bool reads_subquery(const ExprPtr& expr) {
  return (expr->op == Op::Input && !is_column(*expr)) ||
         std::ranges::any_of(expr->args, reads_subquery);
}

ColumnSet columns_read_by(const Node& node) {
  std::vector<ColumnId> ids;
  for_exprs(node, [&](const ExprPtr& expr) { append_columns(*expr, ids); });
  return as_set(std::move(ids));
}

bool passes_columns(const Node& node, size_t input) {
  if (const auto* const join = node.as<Join>()) return input == 0 || join->has_right_columns();
  return !node.is<Aggregate>() && !node.is<UnionAll>() && !node.is<Recursion>();
}

ColumnSet columns_of(const Node& node) {
  std::vector<ColumnId> ids;
  append_offered(node, ids);
  return as_set(std::move(ids));
}

std::vector<TypedColumn> needed_columns(const Node& node) {
  std::vector<TypedColumn> columns;
  for_nodes(node, [&](const Node& each) {
    for_new_columns(each, [&](ColumnId id, Type type) {
      if (contains(node.needed, id)) columns.push_back({id, type});
    });
  });
  return columns;
}

ColumnSet free_columns(const Node& root) {
  std::vector<ColumnId> read;
  std::vector<ColumnId> made;
  for_nodes(root, [&](const Node& node) {
    for_exprs(node, [&](const ExprPtr& expr) { append_columns(*expr, read); });
    for_new_columns(node, [&](ColumnId id, Type) { made.push_back(id); });
    if (const auto* const table = node.as<WorkingTable>()) read.push_back(table->name);
    if (const auto* const recursion = node.as<Recursion>()) made.push_back(recursion->name);
  });
  ColumnSet free;
  std::ranges::set_difference(as_set(std::move(read)), as_set(std::move(made)),
                              std::back_inserter(free));
  return free;
}

std::vector<ExprPtr> mentions_of(const ColumnSet& columns, const Node& root) {
  ExprList mentions;
  const InputReplacer note = [&](const Expr& input) {
    if (contains(columns, input.index)) mentions.intern(make_input(input.index, input.type));
    return nullptr;
  };
  for_nodes(root, [&](const Node& node) {
    for_exprs(node, [&](const ExprPtr& expr) { std::ignore = replace_inputs(expr, note); });
  });
  return mentions.all();
}

std::optional<Comparison> as_comparison(const ExprPtr& condition, const ColumnSet& left,
                                        const ColumnSet& right) {
  const Op op = condition->op;
  if (op != Op::Equal && op != Op::NotDistinct && mirrored(op) == op) return std::nullopt;
  const auto is_of = [](const ExprPtr& expr, const ColumnSet& side) {
    return reads_any(expr, side) && reads_only(expr, side);
  };
  const ExprPtr& first = condition->args[0];
  const ExprPtr& second = condition->args[1];
  if (is_of(first, left) && is_of(second, right)) return Comparison{op, first, second};
  if (is_of(second, left) && is_of(first, right)) return Comparison{mirrored(op), second, first};
  return std::nullopt;
}

ExprPtr without_widening(const ExprPtr& expr) {
  if (expr->op != Op::Cast) return expr;
  const Type from = expr->args[0]->type;
  const Type to = expr->type;
  const auto is_exact = [](Type type) { return type.is_numeric() && !type.is_real(); };
  const bool widens =
      is_exact(from) && is_exact(to) && from.scale == to.scale && to.range().contains(from.range());
  return widens ? without_widening(expr->args[0]) : expr;
}

}  // namespace sluice::logical
