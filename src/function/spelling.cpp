#include "function/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "types/value_text.h"

namespace sluice {
namespace {

constexpr std::array kPartNames = {"millennium", "century",     "decade",      "year", "quarter",
                                   "month",      "week",        "day",         "hour", "minute",
                                   "second",     "millisecond", "microsecond", "dow",  "isodow",
                                   "doy",        "isoyear"};
static_assert(kPartNames.size() == static_cast<size_t>(DatePart::IsoYear) + 1);

// Empty unless the operator stands between its arguments.
std::string_view sign_of(Op op) {
  switch (op) {
    case Op::Add: return " + ";
    case Op::Subtract: return " - ";
    case Op::Multiply: return " * ";
    case Op::Divide: return " / ";
    case Op::IntegerDivide: return " // ";
    case Op::Modulo: return " % ";
    case Op::Equal: return " = ";
    case Op::NotEqual: return " <> ";
    case Op::Less: return " < ";
    case Op::LessEqual: return " <= ";
    case Op::Greater: return " > ";
    case Op::GreaterEqual: return " >= ";
    case Op::NotDistinct: return " IS NOT DISTINCT FROM ";
    case Op::And: return " AND ";
    case Op::Or: return " OR ";
    case Op::Like: return " LIKE ";
    case Op::ILike: return " ILIKE ";
    case Op::Concat: return " || ";
    default: return "";
  }
}

bool needs_brackets(Op op) { return !sign_of(op).empty() || op == Op::IsNull || op == Op::In; }

std::string_view function_of(Op op) {
  switch (op) {
    case Op::Negate: return "-";
    case Op::Not: return "NOT ";
    case Op::Abs: return "abs";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::Round: return "round";
    case Op::Sqrt: return "sqrt";
    case Op::Ln: return "ln";
    case Op::Pow: return "pow";
    case Op::MayHold: return "may_hold";
    case Op::Coalesce: return "coalesce";
    case Op::Least: return "least";
    case Op::Greatest: return "greatest";
    case Op::DivideDown: return "floor_divide";
    case Op::AddMonths: return "add_months";
    case Op::WriteTime: return "strftime";
    case Op::ReadTime: return "strptime";
    case Op::TryReadTime: return "try_strptime";
    case Op::Contains: return "contains";
    case Op::StartsWith: return "starts_with";
    case Op::EndsWith: return "ends_with";
    case Op::RegexpMatches: return "regexp_matches";
    case Op::Levenshtein: return "levenshtein";
    case Op::Lower: return "lower";
    case Op::Upper: return "upper";
    case Op::Length: return "length";
    case Op::Strlen: return "strlen";
    case Op::Substring: return "substring";
    case Op::Trim: return "trim";
    case Op::TrimStart: return "ltrim";
    case Op::TrimEnd: return "rtrim";
    default: return "";
  }
}

std::string literal(const Vector& values, size_t row) {
  const Type type = values.type();
  std::string text = to_text(values, row);
  if (!values.valid(row) || type.is_numeric() || type.id == TypeId::Boolean) return text;
  for (size_t at = text.find('\''); at != std::string::npos; at = text.find('\'', at + 2))
    text.insert(at, 1, '\'');
  return "'" + text + "'";
}

std::string spell_case(std::span<const std::string> args) {
  std::string text = "CASE";
  for (size_t when = 0; when + 1 < args.size(); when += 2)
    text += fmt::format(" WHEN {} THEN {}", args[when], args[when + 1]);
  return fmt::format("{} ELSE {} END", text, args.back());
}

}  // namespace

std::string spell_call(const Expr& expr, std::span<const std::string> args) {
  const char* const part = kPartNames[static_cast<size_t>(expr.part)];
  switch (expr.op) {
    case Op::Constant: return literal(*expr.values, 0);
    case Op::Cast: return fmt::format("CAST({} AS {})", args[0], expr.type.name());
    case Op::Relabel: return args[0];
    case Op::ShiftZone: return fmt::format("timezone(..., {})", args[0]);
    case Op::IsNull: return args[0] + " IS NULL";
    case Op::In:
      return fmt::format("{} IN ({}{})", args[0], literal(*expr.values, 0),
                         expr.values->size() > 1 ? ", ..." : "");
    case Op::Case: return spell_case(args);
    case Op::DateTrunc: return fmt::format("date_trunc('{}', {})", part, args[0]);
    case Op::Extract: return fmt::format("date_part('{}', {})", part, args[0]);
    default: break;
  }
  const std::string_view sign = sign_of(expr.op);
  const std::string setting =
      expr.values ? (sign.empty() ? ", " : " ESCAPE ") + literal(*expr.values, 0) : "";
  if (!sign.empty()) return fmt::format("{}{}", fmt::join(args, sign), setting);
  return fmt::format("{}({}{})", function_of(expr.op), fmt::join(args, ", "), setting);
}

std::string spell(const Expr& expr, const Schema& inputs, int depth) {
  if (expr.op == Op::Input) return inputs.at(expr.index).name;
  if (depth == 0 && !expr.args.empty()) return "...";
  std::vector<std::string> args;
  for (const ExprPtr& arg : expr.args) {
    const bool nested = needs_brackets(expr.op) && needs_brackets(arg->op);
    const std::string text = spell(*arg, inputs, depth - 1);
    args.push_back(nested ? "(" + text + ")" : text);
  }
  return spell_call(expr, args);
}

}  // namespace sluice
