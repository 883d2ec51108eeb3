// Regular expressions, through RE2, which takes time linear in the text.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "text/query.h"

namespace re2 {
class RE2;
}

namespace sluice::text {

inline constexpr int kLastGroup = 9;  // That a replacement can name.

// Threads may share one, but then contend for its cache of states.
class RegexMatcher {
 public:
  explicit RegexMatcher(const Regex& regex);

  // Empty unless the expression is malformed or too large. It then matches nothing.
  [[nodiscard]] const std::string& fault() const;
  [[nodiscard]] bool matches(std::string_view text) const;
  [[nodiscard]] bool matches_whole(std::string_view text) const;
  // A group of the first match, where 0 is all of it. Empty if there is no such match or group.
  [[nodiscard]] std::string_view extract(std::string_view text, int group) const;
  [[nodiscard]] int groups() const;
  // Fills `found` with the first match from that byte on, and then its groups. A group that took
  // no part has no data.
  [[nodiscard]] bool find(std::string_view text, size_t from,
                          std::span<std::string_view> found) const;
  // Writes the text in pieces, with the first match or each replaced. In `with`, \1 is a group.
  void replace(std::string_view text, std::string_view with, bool everywhere,
               const std::function<void(std::string_view)>& write) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// Applies option letters, as `regexp_matches` takes them. Returns the first that is none.
[[nodiscard]] std::optional<char32_t> set_options(Regex& regex, std::string_view letters);

// An expression that matches just this text.
[[nodiscard]] std::string escape_regex(std::string_view text);

[[nodiscard]] Needs needs_of(const Regex& regex);

}  // namespace sluice::text
