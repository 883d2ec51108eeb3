#include "function/text_tests.h"

#include <fmt/format.h>

#include "function/loops.h"
#include "function/operators.h"
#include "text/characters.h"
#include "text/matcher.h"

namespace sluice {
namespace {

using operators::Reader;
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

// Calls `answer(row)` for each Valid row, after `prepare(text)` whenever the second argument moves.
template <typename Prepare, typename Answer>
Vector against_each(Type type, const Vector& values, const Vector& seconds, Prepare prepare,
                    Answer answer) {
  Vector result = operators::strict_result(type, values, seconds);
  const Reader<Text> value(values);
  const Reader<Text> second(seconds);
  std::optional<Text> prepared;
  bool is_sound = false;
  for (size_t row = 0; row < result.size(); ++row) {
    i64& out = result.values<i64>()[row] = 0;
    if (!result.valid(row)) continue;
    if (!prepared || (seconds.size() > 1 && *prepared != second[row]))
      is_sound = prepare(prepared.emplace(second[row]));
    if (is_sound) {
      out = static_cast<i64>(answer(value[row]));
    } else {
      result.set_state(row, State::Error);
    }
  }
  return result;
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
  const std::string fault = regex != nullptr ? text::RegexMatcher(*regex).fault() : "";
  return fault.empty() ? "" : fmt::format("bad regular expression '{}': {}", pattern, fault);
}

bool pattern_can_fail(const Expr& test) {
  return test.args[1]->op != Op::Constant &&
         (test.op == Op::RegexpMatches || !setting_of(test).empty());
}

namespace operators {

Vector test_text(const Expr& test, const Vector& values, const Vector& patterns) {
  std::optional<text::Matcher> matcher;
  const auto prepare = [&](Text pattern) {
    const std::optional<text::Query> query = query_of(test, pattern);
    if (!query) return false;
    const bool serves_many = patterns.size() == 1 && values.size() > 1;
    return matcher.emplace(*query, serves_many ? text::needs_of(*query) : text::Needs()).is_sound();
  };
  return against_each(TypeId::Boolean, values, patterns, prepare,
                      [&](Text value) { return matcher->matches(value); });
}

Vector levenshtein(const Vector& a, const Vector& b) {
  if (a.size() < b.size()) return levenshtein(b, a);
  std::optional<text::EditDistance> distance;
  const auto prepare = [&](Text target) {
    distance.emplace(target);
    return true;
  };
  return against_each(TypeId::BigInt, a, b, prepare,
                      [&](Text value) { return distance->to(value); });
}

}  // namespace operators
}  // namespace sluice
