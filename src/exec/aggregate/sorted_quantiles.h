// A quantile of each of many groups, on the CPU: one sort by the keys and the value finds them all.
#pragma once

#include "physical/grouping.h"
#include "physical/groups.h"

namespace sluice::exec {

// Whether the pass by value reads every row of plain columns, and would find too many groups.
[[nodiscard]] bool suits_sorting(const physical::GroupProgram& by_value);

// Groups for that pass, as `QuantileSearch::stand_ins` gives them.
Task<std::vector<physical::Groups>> sort_for_quantiles(const physical::GroupProgram& by_value,
                                                       double fraction, Workers& workers);

}  // namespace sluice::exec
