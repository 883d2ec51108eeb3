#pragma once

#include <optional>
#include <string>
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

[[nodiscard]] std::string spell_code_point(char32_t point);

// UTF-16 writes a code point past its 16 bits as two of these.
inline constexpr char32_t kFirstSurrogate = 0xd800;
[[nodiscard]] constexpr bool is_surrogate(char32_t unit) { return unit - kFirstSurrogate < 0x800; }
[[nodiscard]] std::optional<char32_t> combine_surrogates(char32_t high, char32_t low);

}  // namespace sluice::text
