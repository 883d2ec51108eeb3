// An argument as the type that a function takes. Each throws, naming the function, if it is not.
#pragma once

#include <string_view>

#include "function/binding/coercion.h"

namespace sluice::binding {

// An untyped NULL is a BIGINT.
[[nodiscard]] ExprPtr as_number(std::string_view function, const Operand& operand);
// A number or a string literal, cast to a DOUBLE or to a BIGINT.
[[nodiscard]] ExprPtr as_double(std::string_view function, const Operand& operand);
[[nodiscard]] ExprPtr as_amount(std::string_view function, const Operand& operand);
[[nodiscard]] ExprPtr as_text(std::string_view function, const Operand& operand);
// For one of the types in `ScalarFunction::takes`. Here a BIGINT takes no fraction.
[[nodiscard]] ExprPtr as_parameter(std::string_view function, TypeId type, const Operand& operand);

}  // namespace sluice::binding
