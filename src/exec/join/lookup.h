// Where all that a join reads of its probe side follows from one column with few codes, and no code
// has two matches, it is made once for each code and not for each row. The build side's columns are
// laid out by those codes, and the planner turns them into lookups, which any back end can make.
#pragma once

#include "exec/join/marker.h"

namespace sluice::exec::join {

// Adds the join's columns and filters to the probe side, if it can be a lookup. Only an inner
// join's build side may have filters, and then it must be a table's own columns.
Task<bool> try_lookup(Chunk& probe, const Chunk& build, const logical::Node& node,
                      Execution& execution);

// The same for a mark.
Task<bool> try_mark_lookup(Chunk& probe, Marker& marker, const logical::Node& node,
                           Execution& execution);

// Whether they are a table's own columns, so that their layout is worth keeping.
[[nodiscard]] bool is_stored(const Chunk& build);

}  // namespace sluice::exec::join
