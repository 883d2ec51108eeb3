#pragma once

#include <vector>

#include "function/expr.h"
#include "io/io.h"

namespace sluice::optimizer {

// All but those whose bounds prove that the filter neither keeps a row nor fails on one. It reads
// columns by their places in the table, and may be null.
[[nodiscard]] std::vector<size_t> parts_to_read(const io::FileTable& files, const ExprPtr& filter);

}  // namespace sluice::optimizer
