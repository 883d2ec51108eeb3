#pragma once

#include "exec/executor.h"

namespace sluice::engine {

// SUMMARIZE's rows, with DuckDB's columns. Runs the simplified query once, and then an aggregate
// over each column of its result.
Task<io::Rows> summarize(logical::Plan& query, exec::Execution& execution, std::string time_zone);

}  // namespace sluice::engine
