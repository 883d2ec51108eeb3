// The types of arithmetic and of the numeric functions.
#pragma once

#include <string_view>

#include "sql/binder/calls/coercion.h"

namespace sluice::sql {

// `sign` is one of + - * / // % ** ^.
[[nodiscard]] ExprPtr arithmetic(std::string_view sign, const Operand& a, const Operand& b);

// Throws unless it is a number. An untyped NULL is a BIGINT.
[[nodiscard]] ExprPtr as_number(std::string_view function, const Operand& operand);
// The same as a DOUBLE, which a string literal may be too.
[[nodiscard]] ExprPtr as_double(std::string_view function, const Operand& operand);

// Negate or Abs.
[[nodiscard]] ExprPtr change_sign(Op op, ExprPtr number);
// Floor or Ceil.
[[nodiscard]] ExprPtr round_towards(Op op, const Operand& operand);
// The number, then optionally the digits to keep.
[[nodiscard]] ExprPtr round_nearest(std::span<const Operand> args);

}  // namespace sluice::sql
