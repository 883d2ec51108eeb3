// Comparisons, and the expressions that choose among values.
#pragma once

#include <span>
#include <string_view>

#include "function/binding/coercion.h"

namespace sluice::binding {

// `sign` is one of = != < <= > >=, or "IS [NOT] DISTINCT FROM".
[[nodiscard]] ExprPtr comparison(std::string_view sign, const Operand& a, const Operand& b);
// The operand, then the bounds.
[[nodiscard]] ExprPtr between(std::span<const Operand> args);
// The operand, then the list.
[[nodiscard]] ExprPtr in_list(std::span<const Operand> args);
// The values have the operand's type, and may be none.
[[nodiscard]] ExprPtr in_values(const ExprPtr& operand, const Vector& values);

// when, then, [when, then, ...] else.
[[nodiscard]] ExprPtr searched_case(std::span<const Operand> args);
[[nodiscard]] ExprPtr either_of(ExprPtr when, ExprPtr then, ExprPtr otherwise);
// The operand, then as above with values in place of conditions.
[[nodiscard]] ExprPtr simple_case(std::span<const Operand> args);
[[nodiscard]] ExprPtr null_if(const Operand& value, const Operand& unwanted);
// Coalesce, Least or Greatest.
[[nodiscard]] ExprPtr choice(Op op, std::span<const Operand> args);

}  // namespace sluice::binding
