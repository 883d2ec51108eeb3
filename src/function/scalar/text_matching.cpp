// Functions that match text against a pattern, or measure its distance from other text.
#include "function/scalar/rows.h"
#include "function/text_tests.h"
#include "text/characters.h"
#include "text/matcher.h"

namespace sluice::scalar {
namespace {

// Calls `answer(row)` for each Valid row, after `prepare(text)` whenever the second argument moves.
template <typename Prepare, typename Answer>
Vector against_each(const KernelArgs& in, size_t moving, Prepare prepare, Answer answer) {
  Vector result = in.strict_result();
  const Vector& seconds = in[1 - moving];
  const Reader<Text> value(in[moving]);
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

// A regular expression takes as long to compile as to match thousands of texts.
struct Compiled {
  std::string pattern;
  std::shared_ptr<text::Matcher> matcher;
};

Vector test_text(const KernelArgs& in) {
  auto& last =
      in.kept->has_value() ? std::any_cast<Compiled&>(*in.kept) : in.kept->emplace<Compiled>();
  const auto prepare = [&](Text pattern) {
    if (last.matcher && last.pattern == pattern) return last.matcher->is_sound();
    const std::optional<text::Query> query = query_of(in.expr, pattern);
    if (!query) return false;
    const bool serves_many = in[1].size() == 1 && in[0].size() > 1;
    last = {std::string(pattern),
            std::make_shared<text::Matcher>(*query,
                                            serves_many ? text::needs_of(*query) : text::Needs())};
    return last.matcher->is_sound();
  };
  return against_each(in, 0, prepare, [&](Text value) { return last.matcher->matches(value); });
}

Vector levenshtein(const KernelArgs& in) {
  const size_t moving = in[0].size() < in[1].size() ? 1 : 0;
  std::optional<text::EditDistance> distance;
  const auto prepare = [&](Text target) {
    distance.emplace(target);
    return true;
  };
  return against_each(in, moving, prepare, [&](Text value) { return distance->to(value); });
}

[[gnu::cold]] void check_escape(const ExprPtr& escape) {
  if (escape->op != Op::Constant)
    fail(ErrorKind::Unsupported, "an ESCAPE that is not a constant is not supported");
  if (constant_text(escape).value_or("").size() > 1)
    fail(ErrorKind::Binding, "ESCAPE takes one ASCII character, not '{}'", *constant_text(escape));
}

// A dictionary is sorted, so a column's values with one start are a range, which needs no search.
[[gnu::cold]] ExprPtr as_range(const Expr& test, Text pattern) {
  const text::Query query = query_of(test, pattern).value();
  const auto* const like = std::get_if<text::Pattern>(&query.test);
  const ExprPtr& column = test.args[0];
  if (like == nullptr || column->op != Op::Input || query.document_case != text::Case::Kept)
    return nullptr;
  std::u32string start = like->pieces.front();
  if (start.find(text::Pattern::kAny) != std::u32string::npos) return nullptr;
  const auto compared = [&](Op op) {
    return call(op, TypeId::Boolean, {column, make_constant(Vector::of_text(text::encode(start)))});
  };
  if (like->pieces.size() == 1) return compared(Op::Equal);
  if (like->pieces.size() > 2 || start.empty() || !like->pieces.back().empty()) return nullptr;
  // The next character must be one too, since a message may show it.
  if (start.back() == 0xd7ff || start.back() == 0x10ffff) return nullptr;
  const ExprPtr from = compared(Op::GreaterEqual);
  ++start.back();
  return connect(Op::And, {from, compared(Op::Less)});
}

// A third argument is the escape character, or the options.
[[gnu::cold]] ExprPtr text_test(Text name, Op op, std::span<const Operand> args) {
  Expr test{op, TypeId::Boolean, {as_text(name, args[0]), as_text(name, args[1])}};
  if (args.size() == 3) {
    const ExprPtr setting = as_text(name, args[2]);
    op == Op::RegexpMatches ? check_regex_options(name, setting, false) : check_escape(setting);
    if (is_null_constant(setting)) return null_of(TypeId::Boolean);
    test.values = setting->values;
  }
  if (const std::optional<Text> pattern = constant_text(test.args[1])) {
    const std::string fault = fault_in(test, *pattern);
    if (!fault.empty()) fail(ErrorKind::Binding, "{}", fault);
    if (ExprPtr range = as_range(test, *pattern)) return range;
  }
  return fold(std::move(test));
}

// As the parser names it: ~~, !~~*, not_like_escape and so on.
[[gnu::cold]] Operand bind_like(const FunctionCall& call) {
  const bool ignores_case = call.name.ends_with('*') || call.name.ends_with("ilike_escape");
  const ExprPtr test = ignores_case ? text_test("ILIKE", Op::ILike, call.args)
                                    : text_test("LIKE", Op::Like, call.args);
  return {call.name.starts_with('!') || call.name.starts_with("not_") ? negation(test) : test};
}

Operand bind_text_test(const FunctionCall& call) {
  return {text_test(call.name, call.op, call.args)};
}

constexpr ScalarFunction matching(Op op, Text names, Text sign = "", Arity arity = {2}) {
  return {.names = {names},
          .arity = arity,
          .bind = sign.empty() ? bind_text_test : bind_like,
          .op = op,
          .sign = sign,
          .kernel = test_text,
          .nulls = Nulls::Strict,
          .fails = [](const BoundsArgs& in) { return pattern_can_fail(in.expr); },
          .failure = [](const Expr& test, SpeltArgs args) { return fault_in(test, args[1]); }};
}

constexpr auto kMatchingList = std::to_array<ScalarFunction>({
    matching(Op::Like, "~~ !~~", " LIKE "),
    matching(Op::ILike, "~~* !~~*", " ILIKE "),
    {.names = {"like_escape not_like_escape ilike_escape not_ilike_escape"},
     .arity = {3},
     .bind = bind_like},
    matching(Op::Contains, "contains"),
    matching(Op::StartsWith, "starts_with prefix ^@"),
    matching(Op::EndsWith, "ends_with suffix"),
    matching(Op::RegexpMatches, "regexp_matches", "", {2, 3}),
    {.names = {"levenshtein editdist3"},
     .arity = {2},
     .takes = {TypeId::Text},
     .returns = TypeId::BigInt,
     .op = Op::Levenshtein,
     .kernel = levenshtein,
     .nulls = Nulls::Strict,
     .fails = never,
     .range = any_length},
});

}  // namespace

constinit const Family kTextMatching = kMatchingList;

}  // namespace sluice::scalar
