#pragma once

#include <span>

#include "base/workers.h"
#include "storage/codes.h"

namespace sluice {

// The combinations of codes that the rows of some columns hold, within a few percent. It reads
// every row, because no sample tells how long the tail of skewed keys is.
[[nodiscard]] double measure_cardinality(std::span<const Codes* const> columns, Workers& workers);

}  // namespace sluice
