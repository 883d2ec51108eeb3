// Regular expressions, through RE2, which takes time linear in the text.
#pragma once

#include <memory>

#include "text/query.h"

namespace re2 {
class RE2;
}

namespace sluice::text {

// Threads may share one, but then contend for its cache of states.
class RegexMatcher {
 public:
  explicit RegexMatcher(const Regex& regex);

  // Empty unless the expression is malformed or too large. It then matches nothing.
  [[nodiscard]] const std::string& fault() const;
  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// Applies option letters, as `regexp_matches` takes them. Returns the first that is none.
[[nodiscard]] std::optional<char32_t> set_options(Regex& regex, std::string_view letters);

[[nodiscard]] Needs needs_of(const Regex& regex);

}  // namespace sluice::text
