#pragma once

#include "exec/aggregate/aggregate.h"

namespace sluice::exec {

// `arg_max(x, by)` groups by `by` too, which may make a group of each row. So over a table, a first
// scan finds each group's greatest `by`, and the aggregate is filtered to rows with one of those.
// Where that cannot be done, the query does not suit a GPU.
Task<Done> narrow_arg_extremes(GroupQuery& query, Execution& execution);

}  // namespace sluice::exec
