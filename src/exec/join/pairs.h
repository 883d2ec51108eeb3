#pragma once

#include "exec/join/condition.h"

namespace sluice::exec::join {

// Any join, by hashing the other side and copying the codes of each pair of rows that match. The
// pairs keep the order of the scanned rows.
Task<std::vector<Segment>> pair_rows(std::span<const Segment> scanned, const OtherSide& other,
                                     const Condition& condition, Workers& workers);

}  // namespace sluice::exec::join
