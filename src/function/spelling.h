// Expressions as SQL, for messages.
#pragma once

#include <span>
#include <string>

#include "function/expr.h"

namespace sluice {

[[nodiscard]] std::string spell_literal(const Vector& values, size_t row);
// One operator over arguments that are already text.
[[nodiscard]] std::string spell_call(const Expr& expr, std::span<const std::string> args);
// An expression over these columns, with "..." for the operators deeper than `depth`.
[[nodiscard]] std::string spell(const Expr& expr, const Schema& inputs, int depth = 6);

}  // namespace sluice
