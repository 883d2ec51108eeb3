#include "sql/binder/subquery_values.h"

#include "sql/binder/calls/build.h"
#include "sql/binder/calls/conditions.h"

namespace sluice::sql {
namespace {

ExprPtr with_values(const ExprPtr& expr, std::span<const Vector> values) {
  if (!expr) return expr;
  if (is_subquery_input(*expr)) return make_constant(values[expr->index - kFirstSubqueryInput]);
  if (expr->op == Op::In && !expr->values) {
    return in_values(with_values(expr->args[0], values),
                     values[expr->args[1]->index - kFirstSubqueryInput]);
  }
  Expr rebuilt = *expr;
  for (ExprPtr& arg : rebuilt.args) arg = with_values(arg, values);
  if (rebuilt.args == expr->args) return expr;
  return expr->op == Op::And || expr->op == Op::Or ? connect(expr->op, rebuilt.args)
                                                   : fold(std::move(rebuilt));
}

}  // namespace

Query with_subquery_values(Query query, std::span<const Vector> values) {
  const auto fill = [&](ExprPtr& expr) { expr = with_values(expr, values); };
  const auto fill_filter = [&](ExprPtr& filter) {
    if (filter) filter = as_filter(with_values(filter, values));
  };
  const auto fill_source = [&](std::shared_ptr<const Query>& source) {
    if (source) source = std::make_shared<Query>(with_subquery_values(*source, values));
  };
  fill_source(query.subquery);
  for (auto& branch : query.branches) fill_source(branch);
  for (Joined& joined : query.joined) {
    fill_source(joined.rows);
    fill_filter(joined.condition);
  }
  for (WindowCall& window : query.windows) for_window_exprs(window, fill);
  fill_filter(query.filter);
  for (ExprPtr& key : query.keys) fill(key);
  for (AggregateCall& aggregate : query.aggregates) {
    fill(aggregate.argument);
    fill(aggregate.second);
    fill_filter(aggregate.filter);
  }
  fill_filter(query.having);
  for (SortKey& key : query.order) fill(key.expr);
  std::erase_if(query.order, [](const SortKey& key) { return key.expr->op == Op::Constant; });
  for (Output& output : query.outputs) fill(output.expr);
  return query;
}

}  // namespace sluice::sql
