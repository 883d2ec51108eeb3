#include "exec/aggregate/group_query.h"

#include "exec/sort/sort_values.h"
#include "function/evaluate.h"
#include "function/rewrite.h"
#include "logical/copy.h"
#include "logical/walk.h"

namespace sluice::exec {
namespace {

// As in WHERE, an Error counts only in a row that no other conjunct drops.
Buffer<u32> rows_where(const ExprPtr& predicate, const Batch& batch) {
  const Vector truths = evaluate(*predicate, batch);
  const auto values = truths.values<i64>();
  Buffer<u32> rows;
  for (u32 row = 0; row < batch.rows; ++row) {
    if (truths.valid(row) && values[row] != 0) rows.push_back(row);
    if (truths.state(row) != State::Error) continue;
    const Batch one = batch.take({&row, 1});
    const auto is_null = [&](const ExprPtr& part) {
      return evaluate(*part, one).state(0) == State::Null;
    };
    if (std::ranges::none_of(conjuncts_of(predicate), is_null))
      std::ignore = evaluate_or_throw(*predicate, one);
  }
  return rows;
}

}  // namespace

GroupQuery GroupQuery::of(const logical::Node& top, std::span<const SortKey> order,
                          std::optional<u64> wanted) {
  const auto* const filter = top.as<logical::Filter>();
  GroupQuery query{.node = filter != nullptr ? top.inputs.front().get() : &top, .wanted = wanted};
  query.grouping = physical::grouping_of(*query.node->as<logical::Aggregate>());
  if (filter == nullptr && order.empty()) return query;
  query.order.assign(order.begin(), order.end());
  std::vector<ExprPtr> exprs = exprs_of(query.order);
  exprs.push_back(filter != nullptr ? conjunction_of(filter->conditions) : nullptr);
  query.to_positions(exprs);
  for (size_t key = 0; key < order.size(); ++key) query.order[key].expr = exprs[key];
  query.having = exprs.back();
  return query;
}

std::vector<logical::TypedColumn> GroupQuery::columns() const {
  std::vector<logical::TypedColumn> all;
  logical::for_new_columns(*node,
                           [&](logical::ColumnId id, Type type) { all.push_back({id, type}); });
  return all;
}

void GroupQuery::to_positions(std::span<ExprPtr> exprs) const {
  logical::Replacements positions;
  for (size_t place = 0; const logical::TypedColumn& column : columns())
    positions.add(column.id, make_input(place++, column.type));
  for (ExprPtr& expr : exprs) expr = positions.in(expr);
}

Batch GroupQuery::candidates_among(Batch groups) const {
  if (having) groups = groups.take(rows_where(having, groups));
  if (!wanted || *wanted == 0 || *wanted > groups.rows / 4 || order.empty()) return groups;
  Batch values{.rows = groups.rows};
  for (const SortKey& key : order) values.columns.push_back(evaluate_or_throw(*key.expr, groups));
  Buffer<u32> first = first_rows_of(values, order, static_cast<size_t>(*wanted));
  // A list's items stay in their order.
  std::ranges::sort(first, cancellable(std::less()));
  return groups.take(first);
}

Task<Done> GroupQuery::sort(RowList& groups, Workers& workers) const {
  if (!order.empty() && wanted != 0)
    groups.reorder(co_await sort_list(groups, order, wanted.value_or(groups.size()), workers));
  groups.slice(0, wanted);
  co_return Done{};
}

}  // namespace sluice::exec
