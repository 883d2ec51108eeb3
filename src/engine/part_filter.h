#pragma once

#include <functional>

#include "expr/expr.h"
#include "io/part.h"

namespace sluice::engine {

using BoundsOfColumn = std::function<io::Bounds(size_t column)>;

// Whether the bounds prove that the filter neither keeps a row nor fails on one.
[[nodiscard]] bool drops_every_row(const ExprPtr& filter, const BoundsOfColumn& bounds);

}  // namespace sluice::engine
