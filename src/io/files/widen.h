// Gives one type to a column whose type differs between files, without changing any value.
#pragma once

#include <optional>

#include "storage/column.h"

namespace sluice::io {

// Nothing for types of different families, such as a number and a date.
[[nodiscard]] std::optional<Type> wider_type(Type a, Type b);

// `type` comes from `wider_type`. Throws on a value that it cannot hold exactly.
[[nodiscard]] ColumnPtr widen(const ColumnPtr& column, Type type, Workers& workers);

}  // namespace sluice::io
