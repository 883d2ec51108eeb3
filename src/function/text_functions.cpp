// Operators that measure, cut and join text.

#include "function/loops.h"
#include "function/operators.h"
#include "text/characters.h"
#include "text/letter_case.h"

namespace sluice::operators {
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

Text trimmed(Op op, Text value, Text characters) {
  while (op != Op::TrimEnd && !value.empty()) {
    size_t end = 0;
    text::next_character(value, end);
    if (characters.find(value.substr(0, end)) == Text::npos) break;
    value.remove_prefix(end);
  }
  while (op != Op::TrimStart && !value.empty()) {
    size_t start = value.size();
    text::previous_character(value, start);
    if (characters.find(value.substr(start)) == Text::npos) break;
    value = value.substr(0, start);
  }
  return value;
}

}  // namespace

Vector change_case(Op op, const Vector& values) {
  const text::CaseMap& map =
      text::CaseMap::to(op == Op::Lower ? text::Case::Lower : text::Case::Upper);
  Vector result(TypeId::Text, values.size());
  inherit_states(result, values);
  std::string changed;
  fill_rows(result, [&, in = Reader<Text>(values)](size_t row) {
    map.apply(result.valid(row) ? in[row] : Text(), changed);
    return result.store(changed);
  });
  return result;
}

Vector length(Op op, const Vector& values) {
  return map<Text>(TypeId::BigInt, values, [op](Text value) {
    return static_cast<i64>(op == Op::Length ? text::count_characters(value) : value.size());
  });
}

Vector concat(const Vector& a, const Vector& b) {
  Vector result = strict_result(TypeId::Text, a, b);
  std::string joined;
  fill_rows(result, [&, left = Reader<Text>(a), right = Reader<Text>(b)](size_t row) {
    return result.valid(row) ? result.store(joined.assign(left[row]).append(right[row])) : Text();
  });
  return result;
}

Vector trim(Op op, const Vector& values) { return trim(op, values, Vector::of_text(kSpaces)); }

Vector trim(Op op, const Vector& values, const Vector& characters) {
  Vector result = zip<Text>(TypeId::Text, values, characters,
                            [op](Text value, Text own) { return trimmed(op, value, own); });
  result.keep_alive(values);
  return result;
}

Vector substring(const Vector& values, const Vector& positions, const Vector& lengths) {
  Vector result(TypeId::Text, std::max({values.size(), positions.size(), lengths.size()}));
  for (const Vector* argument : {&values, &positions, &lengths}) inherit_states(result, *argument);
  fill_rows(result, [in = Reader<Text>(values), position = Reader<i64>(positions),
                     length = Reader<i64>(lengths)](size_t row) {
    const bool fits = kSubstringReach.contains({position[row], position[row]}) &&
                      kSubstringReach.contains({length[row], length[row]});
    return Checked<Text>{fits ? cut(in[row], position[row], length[row]) : Text(), u64{!fits}};
  });
  result.keep_alive(values);
  return result;
}

}  // namespace sluice::operators
