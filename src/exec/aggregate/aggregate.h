#pragma once

#include "exec/aggregate/group_query.h"
#include "exec/operators.h"
#include "physical/merge/merger.h"

namespace sluice::exec {

// The keys and aggregates of the groups that HAVING keeps, in at least one piece. Some that cannot
// be wanted are left out.
Task<std::vector<Batch>> group_rows(GroupQuery query, Execution& execution);

// Before HAVING, for merging with those of other rows.
Task<physical::Merger> partial_groups(GroupQuery query, Execution& execution);

}  // namespace sluice::exec
