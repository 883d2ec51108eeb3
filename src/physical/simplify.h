#pragma once

#include <vector>

#include "sql/query.h"

namespace sluice::physical {

// Folds into the query each subquery that only filters and projects, so that one scan serves
// both, and drops what nothing uses from the subqueries and branches that remain.
[[nodiscard]] sql::Query simplify(sql::Query query);

// The source's columns that the query reads, ascending.
[[nodiscard]] std::vector<size_t> source_columns(const sql::Query& query);

// Whether it sorts or cuts its rows.
[[nodiscard]] bool arranges(const sql::Query& query);

}  // namespace sluice::physical
