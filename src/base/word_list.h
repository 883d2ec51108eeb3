#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice {

// Words separated by single spaces: long lists of names stay readable and cheap to compile.
struct WordList {
  std::string_view text;

  [[nodiscard]] constexpr bool contains(std::string_view word) const {
    for (size_t start = 0; start < text.size(); start = end_of_word(start) + 1) {
      if (text.substr(start, end_of_word(start) - start) == word) return true;
    }
    return false;
  }

  void append_to(std::vector<std::string_view>& words) const {
    for (size_t start = 0; start < text.size(); start = end_of_word(start) + 1) {
      words.push_back(text.substr(start, end_of_word(start) - start));
    }
  }

  [[nodiscard]] constexpr size_t end_of_word(size_t start) const {
    return std::min(text.find(' ', start), text.size());
  }
};

}  // namespace sluice
