// Functions by name, which is in lower case.
#pragma once

#include <span>
#include <string_view>

#include "base/word_list.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// These take no arguments in a query. The binder gives them the statement's time, or a seed and the
// row's number.
inline constexpr WordList kCircumstantial{
    "random now current_timestamp get_current_timestamp transaction_timestamp today current_date "
    "localtimestamp current_localtimestamp"};

// Throws unless Sluice has the function: a refusal if DuckDB has it, else a suggestion.
void check_function_name(std::string_view name);

// Whether it takes its value from ORDER BY, as mode() and percentile_cont(0.5) do.
[[nodiscard]] bool orders_its_value(const syntax::Node& call);

[[nodiscard]] Operand call_function(std::string_view name, std::span<const Operand> args);

}  // namespace sluice::sql
