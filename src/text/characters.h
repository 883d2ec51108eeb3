// Walks text that is known to be UTF-8. Every way in to the engine checks that.
#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::text {

constexpr bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

// Returns the character that starts at `at`, and moves past it.
inline char32_t next_character(std::string_view text, size_t& at) {
  const auto lead = static_cast<u8>(text[at++]);
  if (lead < 0x80) return lead;
  char32_t value = lead & (0x7f >> std::countl_one(lead));
  while (at < text.size() && is_continuation(text[at])) value = (value << 6) | (text[at++] & 0x3f);
  return value;
}

// Returns the character that ends at `at`, and moves before it.
inline char32_t previous_character(std::string_view text, size_t& at) {
  do {
    --at;
  } while (at > 0 && is_continuation(text[at]));
  size_t start = at;
  return next_character(text, start);
}

inline void append_character(std::string& out, char32_t character) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  int following = character < 0x800 ? 1 : 2 + static_cast<int>(character >= 0x10000);
  out += static_cast<char>((0xff80U >> following) | (character >> (6 * following)));
  while (following-- > 0) out += static_cast<char>(0x80 | ((character >> (6 * following)) & 0x3f));
}

inline std::string encode(std::u32string_view characters) {
  std::string out;
  for (const char32_t character : characters) append_character(out, character);
  return out;
}

inline std::u32string decode(std::string_view text) {
  std::u32string out;
  for (size_t at = 0; at < text.size();) out += next_character(text, at);
  return out;
}

inline size_t count_characters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace sluice::text
