#pragma once

#include <string_view>

#include "sql/coercion.h"

namespace sluice::sql {

// The text of a constant argument that names a date part.
[[nodiscard]] std::string part_name(const Operand& part);

[[nodiscard]] ExprPtr date_part(std::string_view part, const Operand& moment);
[[nodiscard]] ExprPtr date_trunc(std::string_view part, const Operand& moment);
// Of a constant only, which is how Mosaic writes the ends of a brush over time.
[[nodiscard]] ExprPtr epoch_ms(const Operand& milliseconds);

}  // namespace sluice::sql
