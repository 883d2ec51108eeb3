// Functions of text. `name` is as the query spells it, in lower case.
#pragma once

#include "sql/binder/calls/coercion.h"

namespace sluice::sql {

// Every argument must be text.
[[nodiscard]] ExprPtr text_call(std::string_view name, Op op, Type type,
                                std::span<const Operand> args);
// From Like to RegexpMatches. A third argument is the escape character, or the options.
[[nodiscard]] ExprPtr text_test(std::string_view name, Op op, std::span<const Operand> args);
// As the parser names it: ~~, !~~*, not_like_escape and so on.
[[nodiscard]] ExprPtr like(std::string_view name, std::span<const Operand> args);
[[nodiscard]] ExprPtr substring(std::string_view name, std::span<const Operand> args);
[[nodiscard]] ExprPtr concat(const Operand& a, const Operand& b);

}  // namespace sluice::sql
