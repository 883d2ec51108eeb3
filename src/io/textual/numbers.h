// Numbers with a decimal point or comma, and with or without separators between thousands.
#pragma once

#include <optional>

#include "io/textual/kinds.h"

namespace sluice::io::textual {

// Of trimmed text that is not empty. Zero if it is no number.
[[nodiscard]] Kinds number_kind(std::string_view text, bool has_thousands = true);

[[nodiscard]] std::optional<i64> integer_value(std::string_view text, char decimal_mark);
[[nodiscard]] std::optional<double> real_value(std::string_view text, char decimal_mark);

}  // namespace sluice::io::textual
