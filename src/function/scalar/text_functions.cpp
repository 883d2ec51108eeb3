// Functions that measure, cut and concatenate text.
#include <bitset>

#include "function/scalar/rows.h"
#include "text/characters.h"
#include "text/letter_case.h"

namespace sluice::scalar {
namespace {

using text::without_first;

// Unicode's space separators.
constexpr Text kSpaces =
    " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f"
    "\u3000";

// A negative length takes the characters before the start. Either end may lie outside the text.
Text cut(Text value, i64 position, i64 length) {
  const i64 start =
      position < 0 ? static_cast<i64>(text::count_characters(value)) + position : position - 1;
  const i64 first = std::max<i64>(std::min(start, start + length), 0);
  const Text rest = without_first(value, first);
  return rest.substr(
      0, rest.size() - without_first(rest, std::max(start, start + length) - first).size());
}

// Most calls count from the start, in text that is ASCII that far.
[[gnu::always_inline]] inline Text cut_quickly(Text value, i64 position, i64 length) {
  if (position > 0 && length >= 0) [[likely]] {
    const auto end = static_cast<size_t>(std::min<i64>(position - 1 + length, std::ssize(value)));
    const auto first = static_cast<size_t>(std::min<i64>(position - 1, std::ssize(value)));
    // What follows the start matters only if the length may end before the text does.
    const size_t counted = position - 1 + length < std::ssize(value) ? end : first;
    if (text::is_ascii({value.data(), counted})) return {value.data() + first, end - first};
  }
  return cut(value, position, length);
}

enum class Ends : u8 { Start, End, Both };

// The characters to remove.
class Trimmed {
 public:
  explicit Trimmed(Text characters) : characters_(characters) {
    for (const char byte : characters) bytes_.set(static_cast<u8>(byte));
  }

  [[nodiscard]] Text from(Text value, Ends ends) const {
    while (ends != Ends::End && !value.empty() && bytes_[static_cast<u8>(value.front())]) {
      size_t end = 0;
      text::next_character(value, end);
      if (!holds(value.substr(0, end))) break;
      value.remove_prefix(end);
    }
    while (ends != Ends::Start && !value.empty() && bytes_[static_cast<u8>(value.back())]) {
      size_t start = value.size();
      text::previous_character(value, start);
      if (!holds(value.substr(start))) break;
      value = value.substr(0, start);
    }
    return value;
  }

 private:
  [[nodiscard]] bool holds(Text character) const {
    return character.size() == 1 || characters_.find(character) != Text::npos;
  }

  Text characters_;
  std::bitset<256> bytes_;
};

// An optional second argument has the characters to remove.
template <Ends kEnds>
Vector trim(const KernelArgs& in) {
  const bool varies = in.args.size() > 1 && in[1].size() > 1;
  const Trimmed fixed(in.args.size() > 1 ? in[1].values<Text>()[0] : kSpaces);
  Vector result =
      varies ? zip<Text>(in, [](Text value, Text own) { return Trimmed(own).from(value, kEnds); })
             : map<Text>(in, [&](Text value) { return fixed.from(value, kEnds); });
  result.keep_alive(in[0]);
  return result;
}

// Each row's arguments one after another, and the rows likewise, in one block. Returns that block.
std::span<char> write_side_by_side(const KernelArgs& in, Vector& result) {
  std::vector<Reader<Text>> parts;
  for (const Vector* const arg : in.args) parts.emplace_back(*arg);
  u64 bytes = 0;
  for (const Reader<Text>& part : parts) {
    for (size_t row = 0; row < result.size(); ++row)
      bytes += result.valid(row) ? part[row].size() : 0;
  }
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  char* const block = result.allocate(static_cast<size_t>(bytes));
  char* next = block;
  fill_rows(result, [&](size_t row) {
    char* const first = next;
    if (!result.valid(row)) return Text();
    for (const Reader<Text>& part : parts) next = text::copy_text(part[row], next);
    return Text(first, next);
  });
  return {block, next};
}

Vector concat(const KernelArgs& in) {
  Vector result = in.strict_result();
  write_side_by_side(in, result);
  return result;
}

// ASCII letters are changed for all the rows in one loop. Rows with others are then done again.
Vector change_case(const KernelArgs& in) {
  const bool lowers = in.expr.op == Op::Lower;
  Vector result = in.strict_result();
  const std::span<char> block = write_side_by_side(in, result);
  const auto change = [first = lowers ? 'A' : 'a'](char byte) {
    return static_cast<char>(static_cast<u8>(byte - first) < 26 ? byte ^ 0x20 : byte);
  };
  transform_each(block.size(), block.data(), change, block.data());
  if (text::is_ascii({block.data(), block.size()})) return result;
  const text::CaseMap& map = text::CaseMap::to(lowers ? text::Case::Lower : text::Case::Upper);
  std::string changed;
  for (Text& value : result.values<Text>()) {
    if (text::is_ascii(value)) continue;
    map.apply(value, changed);
    value = result.store(changed);
  }
  return result;
}

Vector count_characters(const KernelArgs& in) {
  return map<Text>(in, [](Text value) { return static_cast<i64>(text::count_characters(value)); });
}

Vector count_bytes(const KernelArgs& in) {
  return map<Text>(in, [](Text value) { return static_cast<i64>(value.size()); });
}

[[gnu::cold]] Operand bind_concat(const FunctionCall& call) {
  const ExprPtr& a = call.args[0].expr;
  const ExprPtr& b = call.args[1].expr;
  if (is_null_constant(a) || is_null_constant(b)) return {null_of(TypeId::Null)};
  return {call.node(TypeId::Text, {cast_to(TypeId::Text, a), cast_to(TypeId::Text, b)})};
}

// Unlike `||`, it passes over NULLs.
[[gnu::cold]] Operand bind_concat_all(const FunctionCall& call) {
  const ExprPtr empty = text_of("");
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
  Vector result = in.strict_result();
  fill_rows(result, [texts = Reader<Text>(in[0]), position = Reader<i64>(in[1]),
                     length = Reader<i64>(in[2])](size_t row) {
    const bool fits = kSubstringReach.contains({position[row], position[row]}) &&
                      kSubstringReach.contains({length[row], length[row]});
    return Checked<Text>{fits ? cut_quickly(texts[row], position[row], length[row]) : Text(),
                         u64{!fits}};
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

const Expr* in_prefixed_text(const Expr& expr, const BoundsOf& bounds) {
  const Expr& position = *expr.args[1];
  const bool starts = position.op == Op::Constant && position.values->integer(0) == 1;
  return starts ? in_text_that_is_cut(expr, bounds) : nullptr;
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
     .failure = substring_failure,
     .monotone_in = in_prefixed_text,
     .steps = itself},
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
