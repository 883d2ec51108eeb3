// Functions by name, which is in lower case.
#pragma once

#include <span>
#include <string_view>

#include "sql/binder/calls/type_rules.h"

namespace sluice::sql {

// Throws unless Sluice has the function: a refusal if DuckDB has it, else a suggestion.
void check_function_name(std::string_view name);

[[nodiscard]] Operand call_function(std::string_view name, std::span<const Operand> args);

}  // namespace sluice::sql
