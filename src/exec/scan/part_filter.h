#pragma once

#include <functional>

#include "function/expr.h"
#include "io/part.h"

namespace sluice::exec {

using BoundsOfColumn = std::function<io::Bounds(size_t column)>;

// Whether the bounds prove that the filter neither keeps a row nor fails on one.
[[nodiscard]] bool drops_every_row(const ExprPtr& filter, const BoundsOfColumn& bounds);

}  // namespace sluice::exec
