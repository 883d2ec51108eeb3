#include "text/glob.h"

#include "base/integers.h"

namespace sluice::text {
namespace {

// `at` is just after the opening bracket, and moves past the closing one.
bool is_in_brackets(u8 byte, std::string_view pattern, size_t& at) {
  const bool is_negated = pattern.substr(at).starts_with('!');
  at += is_negated ? 1 : 0;
  bool found = false;
  for (const size_t first = at; at < pattern.size();) {
    const auto low = static_cast<u8>(pattern[at++]);
    if (low == ']' && at > first + 1) return found != is_negated;
    auto high = low;
    if (at + 1 < pattern.size() && pattern[at] == '-') {
      high = static_cast<u8>(pattern[at + 1]);
      at += 2;
    }
    found |= byte >= low && byte <= high;
  }
  return false;
}

bool matches_next(char byte, std::string_view pattern, size_t& at) {
  if (at == pattern.size()) return false;
  const char wanted = pattern[at++];
  if (wanted == '[') return is_in_brackets(static_cast<u8>(byte), pattern, at);
  if (wanted == '\\') return pattern.substr(at++).starts_with(byte);
  return wanted == '?' || wanted == byte;
}

}  // namespace

// Only the last star ever needs to take more, so nothing recurses.
bool matches_glob(std::string_view text, std::string_view pattern) {
  size_t at = 0;
  size_t after_star = 0;
  size_t star_end = 0;
  for (size_t place = 0; place < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      if (at == pattern.size()) return true;
      star_end = place;
    } else if (matches_next(text[place], pattern, at)) {
      ++place;
    } else if (after_star == 0) {
      return false;
    } else {
      at = after_star;
      place = ++star_end;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace sluice::text
