#pragma once

#include "text/edit_distance.h"
#include "text/pattern_matcher.h"
#include "text/regex.h"

namespace sluice::text {

// Tests documents against a query, on one thread.
class Matcher {
 public:
  // With its needs, a regular expression runs only on documents that hold one of their words.
  explicit Matcher(const Query& query, const Needs& needs = {});

  // False for a regular expression with a fault.
  [[nodiscard]] bool is_sound() const { return !regex_ || regex_->fault().empty(); }
  [[nodiscard]] bool matches(std::string_view document);
  // Null for any other test.
  [[nodiscard]] const PatternMatcher* pattern() const { return pattern_ ? &*pattern_ : nullptr; }

 private:
  Case document_case_;
  std::string recased_;
  std::optional<PatternMatcher> pattern_;
  std::vector<PatternMatcher> words_;
  std::optional<RegexMatcher> regex_;
  std::optional<EditDistance> distance_;
  u64 most_edits_ = 0;
};

}  // namespace sluice::text
