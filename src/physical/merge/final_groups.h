#pragma once

#include "physical/grouping.h"
#include "physical/groups.h"

namespace sluice::physical {

// Whether nothing has to be merged with the groups of this pass, if it is a segment's only one and
// that segment is the only one too.
[[nodiscard]] bool gives_final_groups(const Grouping& grouping, const Pass& pass);

// The keys, then the aggregates, as a `Merger` would give them but straight from the totals.
[[nodiscard]] Batch finish_groups(const Grouping& grouping, const Pass& pass, const Groups& groups);

}  // namespace sluice::physical
