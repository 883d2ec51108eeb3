// What a cell's text spells. The rules are stricter than CAST's, since a guess must lose nothing.
#pragma once

#include <string_view>

#include "table/type.h"

namespace sluice::io::csv {

// A set of the kinds below: all that a column's cells have spelled.
using Kinds = u8;
inline constexpr Kinds kBoolean = 1;
inline constexpr Kinds kInteger = 2;
inline constexpr Kinds kReal = 4;
inline constexpr Kinds kDate = 8;
inline constexpr Kinds kTimestamp = 16;
inline constexpr Kinds kIdentifier = 32;  // Digits that must stay text, such as 0042.
inline constexpr Kinds kWords = 64;

[[nodiscard]] inline std::string_view trim(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

// The text is trimmed. Empty text has no kind.
[[nodiscard]] Kinds kind_of(std::string_view text);
// The narrowest type that holds every kind in the set: NULL for the empty set.
[[nodiscard]] Type type_for(Kinds kinds);

// The value of trimmed text whose kind the type holds.
[[nodiscard]] i64 integral_value(std::string_view text, Type type);
[[nodiscard]] double real_value(std::string_view text);

}  // namespace sluice::io::csv
