// Numbers as text and back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace sluice {

// `type` is an integer or a decimal.
void append_exact(std::string& out, i128 value, Type type);
[[nodiscard]] std::optional<i128> parse_exact(std::string_view text, Type type);
// Whether the text has a digit, other than zero, beyond the type's scale.
[[nodiscard]] bool is_rounded_by(std::string_view text, Type type);

// The shortest digits that read back as the same FLOAT or DOUBLE.
void append_real(std::string& out, double value, Type type);

}  // namespace sluice
