#pragma once

#include "logical/plan.h"
#include "physical/grouping.h"

namespace sluice::physical {

// An optimised plan that only filters, groups or ranks one table, for callers that run its program
// themselves. Expressions read the table's columns by position.
struct OneScan {
  Grouping grouping;  // Its filter is that of a plan without groups too.
  bool is_grouped = false;
  std::vector<SortKey> order;
  std::optional<u64> limit;
};

[[nodiscard]] OneScan one_scan_of(logical::Plan plan);

}  // namespace sluice::physical
