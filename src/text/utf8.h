#pragma once

#include <optional>
#include <string_view>

#include "base/integers.h"

namespace sluice::text {

struct CodePoint {
  i32 value;  // Negative for a byte that starts no valid sequence.
  size_t bytes;
};

// The text is not empty.
[[nodiscard]] CodePoint first_code_point(std::string_view text);
[[nodiscard]] size_t terminal_columns(i32 point);
// The offset of the first byte that is not UTF-8.
[[nodiscard]] std::optional<size_t> find_invalid_utf8(std::string_view text);

}  // namespace sluice::text
