#include "function/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "function/registry.h"
#include "types/value_text.h"

namespace sluice {

std::string spell_literal(const Vector& values, size_t row) {
  const Type type = values.type();
  std::string text = to_text(values, row);
  if (!values.valid(row) || type.is_numeric() || type.id == TypeId::Boolean) return text;
  for (size_t at = text.find('\''); at != std::string::npos; at = text.find('\'', at + 2))
    text.insert(at, 1, '\'');
  return "'" + text + "'";
}

std::string spell_call(const Expr& expr, std::span<const std::string> args) {
  if (expr.op == Op::Constant) return spell_literal(*expr.values, 0);
  const ScalarFunction& function = function_of(expr);
  if (function.spell != nullptr) return function.spell(expr, args);
  const std::string_view sign = function.sign;
  const std::string setting =
      expr.values ? (sign.empty() ? ", " : " ESCAPE ") + spell_literal(*expr.values, 0) : "";
  if (!sign.empty()) return fmt::format("{}{}", fmt::join(args, sign), setting);
  const std::string_view first_name = function.names.text.substr(0, function.names.end_of_word(0));
  return fmt::format("{}({}{})", function.label.empty() ? first_name : function.label,
                     fmt::join(args, ", "), setting);
}

std::string spell(const Expr& expr, const Schema& inputs, int depth) {
  if (expr.op == Op::Input) return inputs.at(expr.index).name;
  if (depth == 0 && !expr.args.empty()) return "...";
  std::vector<std::string> args;
  for (const ExprPtr& arg : expr.args) {
    const bool nested = !function_of(expr).sign.empty() && !function_of(*arg).sign.empty();
    const std::string text = spell(*arg, inputs, depth - 1);
    args.push_back(nested ? "(" + text + ")" : text);
  }
  if (expr.body) args = {args.front(), "..."};
  return spell_call(expr, args);
}

}  // namespace sluice
