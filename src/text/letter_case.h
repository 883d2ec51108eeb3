// Unicode's simple case mappings, which take one character to one, from utf8proc.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::text {

enum class Case : u8 {
  Kept,
  Lower,
  Upper,
  Folded,  // One character for all that either mapping connects, such as σ for Σ, σ and ς.
};

class CaseMap {
 public:
  [[nodiscard]] static const CaseMap& to(Case target);

  char32_t operator()(char32_t character) const {
    const size_t page = character / kPage;
    return page < pages_.size() ? character + shifts_[pages_[page]][character % kPage] : character;
  }
  // Replaces `out`.
  void apply(std::string_view text, std::string& out) const;
  // In UTF-8, every character that becomes this one. There is none for a capital in lower case.
  [[nodiscard]] std::vector<std::string> sources_of(char32_t character) const;

 private:
  static constexpr size_t kPage = 128;

  CaseMap() = default;
  template <typename Mapping>
  explicit CaseMap(Mapping mapping);

  std::vector<u8> pages_;
  std::vector<std::array<char32_t, kPage>> shifts_;     // The first page changes nothing.
  std::vector<std::pair<char32_t, char32_t>> sources_;  // Each result and its source, sorted.
};

}  // namespace sluice::text
