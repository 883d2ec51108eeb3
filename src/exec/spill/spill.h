// Joins, groupings, sorts and windows over more rows than fit in memory. A tree that runs out of
// memory runs again, and each of those operators then gets a share of what is free. If its rows
// outgrow that, it starts over:
//
//   a sort      merges sorted runs from a temporary file
//   the rest    write their inputs there by a hash of the keys, and run on a few shares at a time
//
// Where the order of rows is promised, they are numbered first and sorted by that afterwards.
#pragma once

#include "exec/operators.h"

namespace sluice::exec::spill {

// In place of `run_operator`.
Task<bool> run(const Call& call);

}  // namespace sluice::exec::spill
