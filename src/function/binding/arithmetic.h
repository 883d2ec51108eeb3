// The types of arithmetic and of the numeric functions.
#pragma once

#include <string_view>

#include "function/binding/arguments.h"

namespace sluice::binding {

// The type in which two numbers are added, unless it is a decimal.
[[nodiscard]] Type number_type(const Operand& a, const Operand& b);
// `sign` is one of + - * / // % ** ^.
[[nodiscard]] ExprPtr arithmetic(std::string_view sign, const Operand& a, const Operand& b);

// Negate or Abs.
[[nodiscard]] ExprPtr change_sign(Op op, ExprPtr number);
// Floor or Ceil.
[[nodiscard]] ExprPtr round_towards(Op op, const Operand& operand);
// The number, then optionally the digits to keep.
[[nodiscard]] ExprPtr round_nearest(std::span<const Operand> args);

}  // namespace sluice::binding
