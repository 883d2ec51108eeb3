// SQL's types for exact products soon need 128 bits, though their values seldom do.
#pragma once

#include "function/bounds.h"

namespace sluice {

// A type of 64 bits with the same scale, if this one has more and that holds the values.
[[nodiscard]] Type narrowest(Type type, const Interval& range);

struct NarrowInput {
  Type type;  // Its own, or the narrowest.
  ValueBounds bounds;
};

// The same integers, computed in 64 bits where bounds allow, and without casts that change nothing.
// The result too may be of the narrowest type. It is only for evaluating.
[[nodiscard]] ExprPtr narrowed(const ExprPtr& expr,
                               const std::function<NarrowInput(size_t index)>& input);

}  // namespace sluice
