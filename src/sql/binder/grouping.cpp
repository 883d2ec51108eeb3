#include "sql/binder/grouping.h"

#include <algorithm>

#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

size_t position_in(std::span<const ExprPtr> list, const ExprPtr& expr) {
  const auto found =
      std::ranges::find_if(list, [&](const ExprPtr& each) { return same_expr(each, expr); });
  return static_cast<size_t>(found - list.begin());
}

ExprPtr over_groups(const ExprPtr& expr, std::span<const ExprPtr> keys,
                    const UngroupedInput& other) {
  if (!expr || expr->op == Op::Constant || is_subquery_input(*expr)) return expr;
  if (const size_t key = position_in(keys, expr); key < keys.size()) {
    return make_input(key, expr->type);
  }
  if (expr->op == Op::Input) return other(*expr);
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(over_groups(arg, keys, other));
  return with_args(*expr, std::move(args));
}

}  // namespace

size_t intern(std::vector<ExprPtr>& list, const ExprPtr& expr) {
  const size_t position = position_in(list, expr);
  if (position == list.size()) list.push_back(expr);
  return position;
}

void read_groups(Query& query, std::span<const ExprPtr> keys, const UngroupedInput& other) {
  for (Output& output : query.outputs) output.expr = over_groups(output.expr, keys, other);
  query.having = over_groups(query.having, keys, other);
  for (SortKey& key : query.order) key.expr = over_groups(key.expr, keys, other);
  for (WindowCall& window : query.windows)
    for_window_exprs(window, [&](ExprPtr& expr) { expr = over_groups(expr, keys, other); });
}

Query make_distinct(Query query, size_t offset) {
  std::vector<ExprPtr> keys;
  for (const Output& output : query.outputs) intern(keys, output.expr);
  Query distinct{.grouped = true,
                 .order = std::exchange(query.order, {}),
                 .outputs = std::exchange(query.outputs, {})};
  // DuckDB would sort by the value of whichever row it met first.
  read_groups(distinct, keys, [&](const Expr&) -> ExprPtr {
    refuse_at(offset, "SELECT DISTINCT with an ORDER BY that its columns do not determine");
  });
  if (!query.grouped) {
    distinct.table = std::move(query.table);
    distinct.subquery = std::move(query.subquery);
    distinct.branches = std::move(query.branches);
    distinct.joined = std::move(query.joined);
    distinct.windows = std::move(query.windows);
    distinct.filter = std::move(query.filter);
    distinct.keys = std::move(keys);
    return distinct;
  }
  for (const ExprPtr& key : keys) {
    distinct.keys.push_back(make_input(query.outputs.size(), key->type));
    query.outputs.push_back({"key" + std::to_string(query.outputs.size()), key});
  }
  distinct.subquery = std::make_shared<Query>(std::move(query));
  return distinct;
}

}  // namespace sluice::sql
