#pragma once

#include "exec/tables.h"
#include "sql/statement.h"

namespace sluice::engine {

// Replaces the table at once, given the rows of the change's query. A column of a segment in which
// nothing changes is shared, and so stays on any device. Returns how many rows changed.
Task<u64> apply_change(const sql::Change& change, std::vector<Segment> found, exec::Tables& tables,
                       Workers& workers);

}  // namespace sluice::engine
