// The regular expression of a kernel whose pattern may change from row to row.
#pragma once

#include "function/declaration.h"
#include "function/text_tests.h"
#include "text/regex.h"

namespace sluice::scalar {

// Each call's last argument is its options, a constant.
inline text::Regex regex_of(std::string_view pattern, std::string_view options) {
  text::Regex regex{std::string(pattern)};
  std::string letters(options);
  std::erase(letters, 'g');
  std::ignore = text::set_options(regex, letters);
  return regex;
}

// Keeps the last expression from one batch to the next, since compiling one is slow.
class LastRegex {
 public:
  explicit LastRegex(const KernelArgs& in)
      : options_(in.args.back()->values<std::string_view>()[0]),
        last_(in.kept->has_value() ? std::any_cast<Kept&>(*in.kept) : in.kept->emplace<Kept>()) {}

  // Null if the pattern is malformed.
  const text::RegexMatcher* of(std::string_view pattern) {
    if (!last_.matcher || last_.pattern != pattern)
      last_ = {std::string(pattern), text::RegexMatcher(regex_of(pattern, options_))};
    return last_.matcher->fault().empty() ? &*last_.matcher : nullptr;
  }
  // Of the last one.
  [[nodiscard]] std::string fault() const { return fault_in(regex_of(last_.pattern, options_)); }

 private:
  struct Kept {
    std::string pattern;
    std::optional<text::RegexMatcher> matcher;
  };

  std::string_view options_;
  Kept& last_;
};

// \C matches any one byte, and \B may hold inside a character.
inline bool can_split(std::string_view pattern) {
  return pattern.find("\\C") != std::string_view::npos ||
         pattern.find("\\B") != std::string_view::npos;
}

}  // namespace sluice::scalar
