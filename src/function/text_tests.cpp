#include "function/text_tests.h"

#include <fmt/format.h>

#include "base/error.h"
#include "function/binding/build.h"
#include "text/characters.h"
#include "text/matcher.h"

namespace sluice {
namespace {

using Text = std::string_view;

Text setting_of(const Expr& test) { return test.values ? test.values->values<Text>()[0] : Text(); }

std::optional<text::Query> like_query(const Expr& test, Text like) {
  const text::Case letter_case = test.op == Op::ILike ? text::Case::Lower : text::Case::Kept;
  std::string recased;
  text::CaseMap::to(letter_case).apply(like, recased);
  const Text escape = setting_of(test);
  std::optional<text::Pattern> pattern =
      text::parse_like(recased, escape.empty() ? std::nullopt : std::optional(escape[0]));
  if (!pattern) return std::nullopt;
  return text::Query{std::move(*pattern), letter_case};
}

}  // namespace

std::optional<text::Query> query_of(const Expr& test, Text pattern) {
  if (test.op == Op::Like || test.op == Op::ILike) return like_query(test, pattern);
  if (test.op == Op::RegexpMatches) {
    text::Regex regex{std::string(pattern)};
    std::ignore = text::set_options(regex, setting_of(test));
    return text::Query{std::move(regex)};
  }
  text::Pattern pieces;
  if (test.op != Op::StartsWith && !pattern.empty()) pieces.pieces.emplace_back();
  pieces.pieces.push_back(text::decode(pattern));
  if (test.op != Op::EndsWith || pattern.empty()) pieces.pieces.emplace_back();
  return text::Query{std::move(pieces)};
}

std::string fault_in(const Expr& test, Text pattern) {
  const std::optional<text::Query> query = query_of(test, pattern);
  if (!query) return fmt::format("the LIKE pattern '{}' ends with its escape character", pattern);
  const auto* const regex = std::get_if<text::Regex>(&query->test);
  return regex != nullptr ? fault_in(*regex) : "";
}

std::string fault_in(const text::Regex& regex) {
  const std::string fault = text::RegexMatcher(regex).fault();
  return fault.empty() ? "" : fmt::format("bad regular expression '{}': {}", regex.source, fault);
}

void check_regex_options(Text function, const ExprPtr& options, bool replaces) {
  const std::optional<Text> given = binding::constant_text(options);
  if (!given)
    fail(ErrorKind::Binding, "the options of {} must be a constant, and not NULL", function);
  std::string letters(*given);
  if (replaces) std::erase(letters, 'g');
  text::Regex regex;
  if (const auto letter = text::set_options(regex, letters)) {
    fail(ErrorKind::Binding, "{} has no option '{}'; it has c, {}i, l, m, n, p and s", function,
         text::encode({&*letter, 1}), replaces ? "g, " : "");
  }
}

bool pattern_can_fail(const Expr& test) {
  return test.args[1]->op != Op::Constant &&
         (test.op == Op::RegexpMatches || !setting_of(test).empty());
}

}  // namespace sluice
