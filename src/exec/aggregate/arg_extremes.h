#pragma once

#include "exec/aggregate/aggregate.h"

namespace sluice::exec {

// A longer list of them costs more to build and to search than it saves.
inline constexpr size_t kMostExtremes = size_t{1} << 16;

[[nodiscard]] inline bool has_arg_extremes(const physical::Grouping& grouping) {
  return std::ranges::any_of(grouping.aggregates, &AggregateCall::is_arg_extreme);
}

// `arg_max(x, by)` groups by `by` too, which may make a group of each row. So over a table, a first
// scan finds each group's greatest `by`, and the aggregate is filtered to rows with one of those.
Task<Done> narrow_arg_extremes(GroupQuery& query, Execution& execution);

}  // namespace sluice::exec
