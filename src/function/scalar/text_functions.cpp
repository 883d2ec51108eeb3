// Functions that measure, cut and concatenate text.
#include "function/scalar/family.h"
#include "text/characters.h"
#include "text/letter_case.h"

namespace sluice::scalar {
namespace {

using Text = std::string_view;

// Unicode's space separators.
constexpr Text kSpaces =
    " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f"
    "\u3000";

Text without_first(Text value, i64 characters) {
  size_t at = 0;
  for (; characters > 0 && at < value.size(); --characters) text::next_character(value, at);
  return value.substr(at);
}

// A negative length takes the characters before the start. Either end may lie outside the text.
Text cut(Text value, i64 position, i64 length) {
  const i64 start =
      position < 0 ? static_cast<i64>(text::count_characters(value)) + position : position - 1;
  const i64 first = std::max<i64>(std::min(start, start + length), 0);
  const Text rest = without_first(value, first);
  return rest.substr(
      0, rest.size() - without_first(rest, std::max(start, start + length) - first).size());
}

enum class Ends : u8 { Start, End, Both };

Text trimmed(Ends ends, Text value, Text characters) {
  while (ends != Ends::End && !value.empty()) {
    size_t end = 0;
    text::next_character(value, end);
    if (characters.find(value.substr(0, end)) == Text::npos) break;
    value.remove_prefix(end);
  }
  while (ends != Ends::Start && !value.empty()) {
    size_t start = value.size();
    text::previous_character(value, start);
    if (characters.find(value.substr(start)) == Text::npos) break;
    value = value.substr(0, start);
  }
  return value;
}

// An optional second argument has the characters to remove.
template <Ends kEnds>
Vector trim(const KernelArgs& in) {
  const Vector spaces = Vector::of_text(kSpaces);
  Vector result = zip<Text>(TypeId::Text, in[0], in.args.size() > 1 ? in[1] : spaces,
                            [](Text value, Text own) { return trimmed(kEnds, value, own); });
  result.keep_alive(in[0]);
  return result;
}

Vector change_case(const KernelArgs& in) {
  const Vector& values = in[0];
  const text::CaseMap& map =
      text::CaseMap::to(in.expr.op == Op::Lower ? text::Case::Lower : text::Case::Upper);
  Vector result(TypeId::Text, values.size());
  inherit_states(result, values);
  std::string changed;
  fill_rows(result, [&, texts = Reader<Text>(values)](size_t row) {
    map.apply(result.valid(row) ? texts[row] : Text(), changed);
    return result.store(changed);
  });
  return result;
}

Vector count_characters(const KernelArgs& in) {
  return map<Text>(in, [](Text value) { return static_cast<i64>(text::count_characters(value)); });
}

Vector count_bytes(const KernelArgs& in) {
  return map<Text>(in, [](Text value) { return static_cast<i64>(value.size()); });
}

Vector concat(const KernelArgs& in) {
  Vector result = strict_result(TypeId::Text, in[0], in[1]);
  std::string whole;
  fill_rows(result, [&, left = Reader<Text>(in[0]), right = Reader<Text>(in[1])](size_t row) {
    return result.valid(row) ? result.store(whole.assign(left[row]).append(right[row])) : Text();
  });
  return result;
}

[[gnu::cold]] Operand bind_concat(const FunctionCall& call) {
  const ExprPtr& a = call.args[0].expr;
  const ExprPtr& b = call.args[1].expr;
  if (is_null_constant(a) || is_null_constant(b)) return {null_of(TypeId::Null)};
  return {call.node(TypeId::Text, {cast_to(TypeId::Text, a), cast_to(TypeId::Text, b)})};
}

// Unlike `||`, it passes over NULLs.
[[gnu::cold]] Operand bind_concat_all(const FunctionCall& call) {
  const ExprPtr empty = make_constant(Vector::of_text(""));
  std::vector<ExprPtr> parts;
  for (const Operand& arg : call.args) {
    if (!is_null_constant(arg.expr))
      parts.push_back(
          binding::call(Op::Coalesce, TypeId::Text, {cast_to(TypeId::Text, arg.expr), empty}));
  }
  if (parts.size() < 2) return {parts.empty() ? empty : parts.front()};
  return {call.node(TypeId::Text, std::move(parts))};
}

// Of text, a position from 1, and a length.
Vector substring(const KernelArgs& in) {
  Vector result(TypeId::Text, std::max({in[0].size(), in[1].size(), in[2].size()}));
  for (const Vector* argument : in.args) inherit_states(result, *argument);
  fill_rows(result, [texts = Reader<Text>(in[0]), position = Reader<i64>(in[1]),
                     length = Reader<i64>(in[2])](size_t row) {
    const bool fits = kSubstringReach.contains({position[row], position[row]}) &&
                      kSubstringReach.contains({length[row], length[row]});
    return Checked<Text>{fits ? cut(texts[row], position[row], length[row]) : Text(), u64{!fits}};
  });
  result.keep_alive(in[0]);
  return result;
}

[[gnu::cold]] Operand bind_substring(const FunctionCall& call) {
  std::vector<ExprPtr> all = {as_text(call.name, call.args[0])};
  for (const Operand& count : call.args.subspan(1))
    all.push_back(as_parameter(call.name, TypeId::BigInt, count));
  if (all.size() == 2) all.push_back(integer_of(TypeId::BigInt, kSubstringReach.high));
  return {call.node(TypeId::Text, std::move(all))};
}

bool may_leave_reach(const BoundsArgs& in) {
  return !kSubstringReach.contains(hull(in.range(1), in.range(2)));
}

std::string substring_failure(const Expr& /*expr*/, SpeltArgs /*args*/) {
  return fmt::format("substring takes a position and a length from {} to {}", kSubstringReach.low,
                     kSubstringReach.high);
}

// Adds what most share: they take only text, and never fail.
constexpr ScalarFunction of_text(TypeId result, ScalarFunction function) {
  function.takes = {TypeId::Text};
  function.returns = result;
  function.nulls = Nulls::Strict;
  function.fails = never;
  return function;
}

constexpr auto kTextList = std::to_array<ScalarFunction>({
    of_text(TypeId::Text, {.names = {"lower lcase"}, .op = Op::Lower, .kernel = change_case}),
    of_text(TypeId::Text, {.names = {"upper ucase"}, .op = Op::Upper, .kernel = change_case}),
    of_text(TypeId::BigInt, {.names = {"length len char_length character_length"},
                             .kernel = count_characters,
                             .range = any_length}),
    of_text(TypeId::BigInt, {.names = {"strlen"}, .kernel = count_bytes, .range = any_length}),
    of_text(TypeId::Text, {.names = {"trim"}, .arity = {1, 2}, .kernel = trim<Ends::Both>}),
    of_text(TypeId::Text, {.names = {"ltrim"}, .arity = {1, 2}, .kernel = trim<Ends::Start>}),
    of_text(TypeId::Text, {.names = {"rtrim"}, .arity = {1, 2}, .kernel = trim<Ends::End>}),
    {.names = {"substring substr"},
     .arity = {2, 3},
     .bind = bind_substring,
     .kernel = substring,
     .nulls = Nulls::Strict,
     .fails = may_leave_reach,
     .failure = substring_failure},
    {.names = {"concat"},
     .arity = {1, Arity::kAny},
     .bind = bind_concat_all,
     .kernel = concat,
     .nulls = Nulls::Strict,
     .fails = never},
    {.names = {"||"},
     .arity = {2},
     .bind = bind_concat,
     .sign = " || ",
     .kernel = concat,
     .nulls = Nulls::Strict,
     .fails = never},
});

}  // namespace

constinit const Family kTextFunctions = kTextList;

}  // namespace sluice::scalar
