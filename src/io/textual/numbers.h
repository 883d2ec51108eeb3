// Numbers with a decimal point or comma, and with or without separators between thousands.
#pragma once

#include <string>

#include "io/textual/kinds.h"

namespace sluice::io::textual {

// Of trimmed text that is not empty. Zero if it is no number.
[[nodiscard]] Kinds number_kind(std::string_view text, bool has_thousands = true);

// Whether a DOUBLE gives these digits back. They have a decimal point, and no exponent.
[[nodiscard]] bool is_held_by_double(std::string_view fraction);
// As CAST would read it, if it is a number.
[[nodiscard]] std::string plain_number(std::string_view text, char decimal_mark,
                                       bool has_thousands);

// False if it is none. An optional would pass through memory, for each cell.
[[nodiscard]] bool read_integer(std::string_view text, char decimal_mark, i64& value);
[[nodiscard]] bool read_real(std::string_view text, char decimal_mark, double& value);

}  // namespace sluice::io::textual
