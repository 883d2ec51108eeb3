// Numbers with a decimal point or comma, and with or without separators between thousands.
#pragma once

#include "io/textual/kinds.h"

namespace sluice::io::textual {

// Of trimmed text that is not empty. Zero if it is no number.
[[nodiscard]] Kinds number_kind(std::string_view text, bool has_thousands = true);

// False if it is none. An optional would pass through memory, for each cell.
[[nodiscard]] bool read_integer(std::string_view text, char decimal_mark, i64& value);
[[nodiscard]] bool read_real(std::string_view text, char decimal_mark, double& value);

}  // namespace sluice::io::textual
