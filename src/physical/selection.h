#pragma once

#include "function/window.h"
#include "physical/program.h"
#include "storage/table.h"

namespace sluice::physical {

// The program that finds the rows of a segment which a query without groups may return.
// `wanted` is how many rows the query needs from the start of its order.
[[nodiscard]] SelectProgram plan_selection(const ExprPtr& filter, std::span<const SortKey> order,
                                           std::optional<u64> wanted, const Segment& segment,
                                           const PlanningContext& context = {});

}  // namespace sluice::physical
