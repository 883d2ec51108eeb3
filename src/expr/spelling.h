// Expressions as SQL, for messages.
#pragma once

#include <span>
#include <string>

#include "expr/expr.h"

namespace sluice {

// One operator over arguments that are already text.
[[nodiscard]] std::string spell_call(const Expr& expr, std::span<const std::string> args);
// A whole expression over these columns.
[[nodiscard]] std::string spell(const Expr& expr, const Schema& inputs);

}  // namespace sluice
