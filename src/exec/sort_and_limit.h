// A query's last steps on the host: HAVING, the final sort, OFFSET and LIMIT.
#pragma once

#include "exec/row_list.h"
#include "sql/query.h"

namespace sluice::exec {

template <typename Item>
std::vector<ExprPtr> exprs_of(const std::vector<Item>& items) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(items.size());
  for (const Item& item : items) exprs.push_back(item.expr);
  return exprs;
}

// How many rows the query needs from the start of its order.
[[nodiscard]] std::optional<u64> rows_wanted(const sql::Query& query);
// Groups arrive in an order that depends on the back end, so their keys break any tie.
[[nodiscard]] std::vector<SortKey> total_order(const sql::Query& query);

// The groups that HAVING keeps. If they are far more than a LIMIT wants, just those that sort
// first.
[[nodiscard]] Batch candidates_among(Batch groups, const sql::Query& query);
Task<Done> arrange(const sql::Query& query, RowList& rows, Workers& workers);

}  // namespace sluice::exec
