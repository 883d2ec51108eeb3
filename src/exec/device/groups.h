#pragma once

#include "exec/aggregate/group_query.h"
#include "exec/operators.h"

namespace sluice::exec::device {

// The groups of the only pass over the only chunk, with their positions as ids. Nothing where the
// host had better finish them, or must.
Task<std::optional<Chunk>> group(const GroupQuery& query, const physical::Pass& pass,
                                 bool feeds_device, Execution& execution);

// Those that HAVING and any LIMIT may keep.
Task<std::vector<Batch>> to_batches(Chunk groups, const GroupQuery& query, Execution& execution);

}  // namespace sluice::exec::device
