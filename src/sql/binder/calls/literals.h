// The values of literals and parameters.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "sluice/sluice.h"
#include "sql/parser/syntax.h"
#include "types/vector.h"

namespace sluice::sql {

// INTEGER, BIGINT or HUGEINT; with a point, DECIMAL; with an exponent or too many digits, DOUBLE.
[[nodiscard]] Vector read_number(std::string_view text);

// By name in lower case, or by number from "1".
using ParameterValues = std::map<std::string, Vector>;

// Throws unless the given parameters are exactly those that the text uses.
[[nodiscard]] ParameterValues read_parameters(std::span<const syntax::Name> used,
                                              std::span<const Parameter> given);

}  // namespace sluice::sql
