#pragma once

#include "exec/query_runner.h"

namespace sluice::engine {

// SUMMARIZE's rows, with DuckDB's columns. Runs the simplified query once, and then an aggregate
// over each column of its result.
Task<io::Rows> summarize(const sql::Query& query, exec::QueryRunner& runner);

}  // namespace sluice::engine
