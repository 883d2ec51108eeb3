// Casts from and to nested types, JSON, BLOB, UUID and TIME. That of a nested value takes it apart,
// casts the children, and puts it together again.
#pragma once

#include "function/expr.h"

namespace sluice::nested {

// If it `tries`, a child that does not convert becomes NULL.
[[nodiscard]] ExprPtr convert(Type type, const ExprPtr& value, bool tries);

}  // namespace sluice::nested
