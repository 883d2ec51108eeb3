#include "exec/sort_and_limit.h"

#include <algorithm>

#include "exec/sort.h"
#include "function/evaluate.h"
#include "physical/lowering.h"
#include "physical/simplify.h"

namespace sluice::exec {
namespace {

// As in WHERE, an Error counts only in a row that no other conjunct drops.
Buffer<u32> rows_where(const ExprPtr& predicate, const Batch& batch) {
  std::vector<Vector> truths;
  for (const ExprPtr& conjunct : physical::conjuncts_of(predicate))
    truths.push_back(evaluate(*conjunct, batch));
  Buffer<u32> rows;
  for (u32 row = 0; row < batch.rows; ++row) {
    const auto fails = [row](const Vector& truth) { return truth.state(row) == State::Error; };
    const auto keeps = [&](const Vector& truth) {
      return fails(truth) || (truth.valid(row) && truth.integer(row) != 0);
    };
    if (!std::ranges::all_of(truths, keeps)) continue;
    rows.push_back(row);
    if (std::ranges::none_of(truths, fails)) continue;
    Batch one{.rows = 1};
    for (const Vector& column : batch.columns) one.columns.push_back(column.slice(row, 1));
    std::ignore = evaluate_or_throw(*predicate, one);
  }
  return rows;
}

}  // namespace

std::optional<u64> rows_wanted(const sql::Query& query) {
  if (!query.limit || *query.limit > ~query.offset) return std::nullopt;
  return *query.limit + query.offset;
}

std::vector<SortKey> total_order(const sql::Query& query) {
  std::vector<SortKey> order = query.order;
  if (!physical::arranges(query)) return order;
  for (size_t key = 0; key < query.keys.size(); ++key) {
    const ExprPtr input = make_input(key, query.keys[key]->type);
    const auto same = [&](const SortKey& other) { return same_expr(other.expr, input); };
    if (std::ranges::none_of(order, same)) order.push_back({input});
  }
  return order;
}

Batch candidates_among(Batch groups, const sql::Query& query) {
  if (query.having) groups = groups.take(rows_where(query.having, groups));
  const std::optional<u64> wanted = rows_wanted(query);
  if (!wanted || *wanted == 0 || *wanted > groups.rows / 4) return groups;
  const std::vector<SortKey> order = total_order(query);
  if (order.empty()) return groups;
  Batch values{.rows = groups.rows};
  for (const SortKey& key : order) values.columns.push_back(evaluate_or_throw(*key.expr, groups));
  Workers this_thread(1);
  Buffer<u32> first = run_to_end(sort_rows(std::move(values), order, *wanted, this_thread));
  // A list's items stay in their order.
  std::ranges::sort(first, cancellable(std::less()));
  return groups.take(first);
}

Task<Done> arrange(const sql::Query& query, RowList& rows, Workers& workers) {
  const std::vector<SortKey> order = total_order(query);
  if (!order.empty() && rows_wanted(query) != 0) {
    const std::vector<ExprPtr> keys = exprs_of(order);
    Batch values = co_await evaluate_whole(rows, keys, workers);
    rows.reorder(co_await sort_rows(std::move(values), order,
                                    rows_wanted(query).value_or(rows.size()), workers));
  }
  rows.slice(query.offset, query.limit);
  co_return Done{};
}

}  // namespace sluice::exec
