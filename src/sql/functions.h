// Functions by name, which is in lower case.
#pragma once

#include <span>
#include <string_view>

#include "sql/coercion.h"
#include "sql/query.h"

namespace sluice::sql {

// Throws unless Sluice has the function: a refusal if DuckDB has it, else a suggestion.
void check_function_name(std::string_view name);
[[nodiscard]] bool is_aggregate(std::string_view name);

[[nodiscard]] ExprPtr call_function(std::string_view name, std::span<const Operand> args);
// Without a filter.
[[nodiscard]] Aggregate call_aggregate(std::string_view name, std::span<const Operand> args,
                                       bool distinct);

}  // namespace sluice::sql
