// Functions that match a whole text against a pattern, or take or replace what one matches.
#include "function/scalar/last_regex.h"
#include "function/scalar/rows.h"
#include "function/text_tests.h"
#include "text/glob.h"
#include "text/regex.h"
#include "text/utf8.h"

namespace sluice::scalar {
namespace {

bool splits_character(Text pattern, Text result) {
  return can_split(pattern) && text::find_invalid_utf8(result);
}

Vector match_whole(const KernelArgs& in) {
  LastRegex last(in);
  return map_valid<Text, Text>(in, [&](Text value, Text pattern) -> std::optional<i64> {
    const text::RegexMatcher* const regex = last.of(pattern);
    if (regex == nullptr) return std::nullopt;
    return regex->matches_whole(value);
  });
}

Vector extract_match(const KernelArgs& in) {
  LastRegex last(in);
  return map_valid<Text, Text, i64>(
      in, [&](Text value, Text pattern, i64 group) -> std::optional<Text> {
        const text::RegexMatcher* const regex = last.of(pattern);
        if (regex == nullptr) return std::nullopt;
        const Text found = regex->extract(value, static_cast<int>(group));
        return splits_character(pattern, found) ? std::nullopt : std::optional(found);
      });
}

Vector replace_matches(const KernelArgs& in) {
  LastRegex last(in);
  const bool everywhere = in[3].values<Text>()[0].find('g') != Text::npos;
  return write_valid<Text, Text, Text>(in, [&](Draft& out, Text value, Text pattern, Text with) {
    const text::RegexMatcher* const regex = last.of(pattern);
    if (regex != nullptr)
      regex->replace(value, with, everywhere, [&](Text piece) { out += piece; });
    return regex != nullptr && !splits_character(pattern, out);
  });
}

[[gnu::cold]] std::string regex_failure(const Expr& /*expr*/, SpeltArgs args) {
  const std::string fault = fault_in(regex_of(args[1], args.back()));
  return fault.empty() ? fmt::format("the regular expression '{}' splits a character of '{}'",
                                     args[1], args[0])
                       : fault;
}

[[gnu::cold]] ExprPtr group_number(const FunctionCall& call) {
  if (call.args.size() < 3) return integer_of(kInteger, 0);
  ExprPtr group = as_parameter(call.name, kInteger, call.args[2]);
  if (group->op != Op::Constant)
    fail(ErrorKind::Binding, "the group of regexp_extract must be a constant");
  // No expression has this group, so the result is empty.
  if (is_null_constant(group)) return integer_of(kInteger, -1);
  if (const i128 number = group->values->integer(0); number < 0 || number > text::kLastGroup)
    fail(ErrorKind::Binding, "regexp_extract takes a group from 0 to {}, not {}", text::kLastGroup,
         number);
  return group;
}

[[gnu::cold]] Operand bind_regex(const FunctionCall& call) {
  const bool replaces = call.name == "regexp_replace";
  std::vector<ExprPtr> args = {as_text(call.name, call.args[0]), as_text(call.name, call.args[1])};
  if (replaces) args.push_back(as_text(call.name, call.args[2]));
  if (call.name == "regexp_extract") args.push_back(group_number(call));
  const Type type = args.size() == 2 ? TypeId::Boolean : kText;
  args.push_back(call.args.size() > args.size() ? as_text(call.name, call.args.back())
                                                : text_of(""));
  check_regex_options(call.name, args.back(), replaces);
  if (const std::optional<Text> pattern = constant_text(args[1])) {
    const std::string fault = fault_in(regex_of(*pattern, *constant_text(args.back())));
    if (!fault.empty()) fail(ErrorKind::Binding, "{}", fault);
  }
  return {call.node(type, std::move(args))};
}

constexpr ScalarFunction of_regex(Text name, Arity arity, Vector (*kernel)(const KernelArgs&)) {
  return {.names = {name},
          .arity = arity,
          .bind = bind_regex,
          .kernel = kernel,
          .nulls = Nulls::Strict,
          .fails =
              [](const BoundsArgs& in) {
                const std::optional<Text> pattern = constant_text(in.expr.args[1]);
                return !pattern || can_split(*pattern);
              },
          .failure = regex_failure};
}

Vector escape_regex(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text value) { out = text::escape_regex(value); });
}

Vector match_glob(const KernelArgs& in) {
  return map_valid<Text, Text>(
      in, [](Text value, Text pattern) { return i64{text::matches_glob(value, pattern)}; });
}

constexpr auto kPatternList = std::to_array<ScalarFunction>({
    of_regex("regexp_full_match", {2, 3}, match_whole),
    of_regex("regexp_extract", {2, 4}, extract_match),
    of_regex("regexp_replace", {3, 4}, replace_matches),
    strict({kText}, kText, {.names = {"regexp_escape"}, .kernel = escape_regex}),
    strict({kText}, TypeId::Boolean,
           {.names = {"~~~"}, .arity = {2}, .sign = " GLOB ", .kernel = match_glob}),
});

}  // namespace

constinit const Family kTextPatterns = kPatternList;

}  // namespace sluice::scalar
