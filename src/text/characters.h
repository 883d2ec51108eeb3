// Walks text that is known to be UTF-8. Every way in to the engine checks that.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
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

// Eight bytes at a time, the last of which may overlap those before.
inline bool is_ascii(std::string_view text) {
  u64 all = 0;
  const auto include = [&](size_t at) {
    u64 word = 0;
    std::memcpy(&word, text.data() + at, sizeof(word));
    all |= word;
  };
  if (text.size() < sizeof(all)) {
    for (const char byte : text) all |= static_cast<u8>(byte);
  } else {
    for (size_t at = 0; at + sizeof(all) < text.size(); at += sizeof(all)) include(at);
    include(text.size() - sizeof(all));
  }
  return (all & 0x8080808080808080) == 0;
}

// Returns the end of the copy. For most texts, a call to memcpy would take longer than this.
inline char* copy_text(std::string_view text, char* to) {
  const size_t size = text.size();
  const auto copy_ends = [&](size_t bytes) {
    std::memcpy(to, text.data(), bytes);
    std::memcpy(to + size - bytes, text.data() + size - bytes, bytes);
  };
  if (size > 64) {
    std::memcpy(to, text.data(), size);
  } else if (size > 32) {
    copy_ends(32);
  } else if (size >= 16) {
    copy_ends(16);
  } else if (size >= 8) {
    copy_ends(8);
  } else if (size >= 4) {
    copy_ends(4);
  } else if (size != 0) {
    copy_ends(1);
    to[size / 2] = text[size / 2];
  }
  return to + size;
}

inline std::string_view without_first(std::string_view value, i64 characters) {
  if (characters <= 0) return value;
  if (characters >= std::ssize(value)) return value.substr(value.size());
  size_t at = 0;
  if (is_ascii(value.substr(0, static_cast<size_t>(characters))))
    return value.substr(static_cast<size_t>(characters));
  for (; characters > 0 && at < value.size(); --characters) next_character(value, at);
  return value.substr(at);
}

inline size_t count_characters(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace sluice::text
