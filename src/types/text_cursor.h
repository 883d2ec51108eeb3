#pragma once

#include <algorithm>
#include <string_view>

#include "base/integers.h"

namespace sluice {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

// Reads text from left to right.
struct TextCursor {
  std::string_view rest;

  [[nodiscard]] bool done() const { return rest.empty(); }
  // NUL past the end.
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return ahead < rest.size() ? rest[ahead] : '\0';
  }
  char next() {
    const char first = rest.front();
    rest.remove_prefix(1);
    return first;
  }
  bool accept(char c) {
    if (done() || rest.front() != c) return false;
    rest.remove_prefix(1);
    return true;
  }
  bool accept_ignoring_case(std::string_view word) {
    if (!equal_ignoring_case(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }
  void skip_spaces() {
    while (is_space(peek())) rest.remove_prefix(1);
  }
  // Whether nothing but white space was left.
  bool finish() {
    skip_spaces();
    return done();
  }
};

}  // namespace sluice
