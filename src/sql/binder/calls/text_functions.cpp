#include "sql/binder/calls/text_functions.h"

#include "base/error.h"
#include "function/text_tests.h"
#include "sql/binder/calls/build.h"
#include "text/characters.h"
#include "text/regex.h"

namespace sluice::sql {
namespace {

using Text = std::string_view;

ExprPtr as_text(Text function, const Operand& operand) {
  const Type type = operand.type();
  if (type.id != TypeId::Text && type.id != TypeId::Null)
    fail(ErrorKind::Binding, "{} takes text, not {}; cast it to VARCHAR", function, type.name());
  return cast_to(TypeId::Text, operand.expr);
}

std::optional<Text> constant_text(const ExprPtr& expr) {
  if (expr->op != Op::Constant || is_null_constant(expr)) return std::nullopt;
  return expr->values->values<Text>()[0];
}

void check_options(const ExprPtr& options) {
  const std::optional<Text> letters = constant_text(options);
  if (!letters)
    fail(ErrorKind::Binding, "the options of regexp_matches must be a constant, and not NULL");
  text::Regex regex;
  if (const auto letter = text::set_options(regex, *letters)) {
    fail(ErrorKind::Binding, "regexp_matches has no option '{}'; it has c, i, l, m, n, p and s",
         text::encode({&*letter, 1}));
  }
}

void check_escape(const ExprPtr& escape) {
  if (escape->op != Op::Constant)
    fail(ErrorKind::Unsupported, "an ESCAPE that is not a constant is not supported");
  if (constant_text(escape).value_or("").size() > 1)
    fail(ErrorKind::Binding, "ESCAPE takes one ASCII character, not '{}'", *constant_text(escape));
}

// A dictionary is sorted, so a column's values with one start are a range, which needs no search.
ExprPtr as_range(const Expr& test, Text pattern) {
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

}  // namespace

ExprPtr text_call(Text name, Op op, Type type, std::span<const Operand> args) {
  std::vector<ExprPtr> texts;
  for (const Operand& arg : args) texts.push_back(as_text(name, arg));
  return call(op, type, std::move(texts));
}

ExprPtr text_test(Text name, Op op, std::span<const Operand> args) {
  Expr test{op, TypeId::Boolean, {as_text(name, args[0]), as_text(name, args[1])}};
  if (args.size() == 3) {
    const ExprPtr setting = as_text(name, args[2]);
    op == Op::RegexpMatches ? check_options(setting) : check_escape(setting);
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

ExprPtr like(Text name, std::span<const Operand> args) {
  const bool ignores_case = name.ends_with('*') || name.ends_with("ilike_escape");
  const ExprPtr test =
      ignores_case ? text_test("ILIKE", Op::ILike, args) : text_test("LIKE", Op::Like, args);
  return name.starts_with('!') || name.starts_with("not_") ? negation(test) : test;
}

ExprPtr substring(Text name, std::span<const Operand> args) {
  std::vector<ExprPtr> all = {as_text(name, args[0])};
  for (const Operand& count : args.subspan(1)) {
    const bool adapts = count.is_string_literal() || count.type().id == TypeId::Null;
    if (!adapts && !count.widens_to(TypeId::BigInt))
      fail(ErrorKind::Binding, "{} counts with a BIGINT, not {}", name, count.type().name());
    all.push_back(cast_to(TypeId::BigInt, count.expr));
  }
  if (all.size() == 2) all.push_back(integer_of(TypeId::BigInt, kSubstringReach.high));
  return call(Op::Substring, TypeId::Text, std::move(all));
}

ExprPtr concat(const Operand& a, const Operand& b) {
  if (is_null_constant(a.expr) || is_null_constant(b.expr)) return null_of(TypeId::Null);
  return call(Op::Concat, TypeId::Text,
              {cast_to(TypeId::Text, a.expr), cast_to(TypeId::Text, b.expr)});
}

}  // namespace sluice::sql
