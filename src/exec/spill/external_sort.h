#pragma once

#include "exec/operators.h"

namespace sluice::exec::spill {

// Gives the call's reader the input's rows in this order, and holds about `room` of them at a time.
// A tie goes to the earlier row.
Task<bool> sort_externally(Call call, const logical::Node& input, std::vector<SortKey> keys,
                           u64 room);

}  // namespace sluice::exec::spill
