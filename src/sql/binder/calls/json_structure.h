#pragma once

#include "sql/binder/calls/type_rules.h"

namespace sluice::sql {

// The type that the second argument of from_json describes, as in '{"a": ["INTEGER"]}'.
[[nodiscard]] Type type_of_structure(const Operand& structure);

}  // namespace sluice::sql
