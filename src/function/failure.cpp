#include "function/failure.h"

#include <fmt/format.h>

#include "function/evaluate.h"
#include "function/infinities.h"
#include "function/spelling.h"
#include "function/text_tests.h"
#include "types/value_text.h"

#include <algorithm>

namespace sluice {
namespace {

// The arguments are all Valid.
std::string own_failure(const Expr& expr, std::span<const std::string> args) {
  if (is_text_test(expr.op)) return fault_in(expr, args[1]);
  const auto is_infinity = [](const std::string& arg) { return arg.ends_with("infinity"); };
  if (on_infinity(expr) == OnInfinity::Fail && std::ranges::any_of(args, is_infinity))
    return "cannot compute with an infinite date or timestamp; leave those rows out with WHERE";
  switch (expr.op) {
    case Op::Input:
    case Op::Constant:
      return fmt::format("a value of type {} could not be computed", expr.type.name());
    case Op::Sqrt: return fmt::format("cannot take the square root of {}", args[0]);
    case Op::Ln: return fmt::format("cannot take the logarithm of {}", args[0]);
    case Op::Substring:
      return fmt::format("substring takes a position and a length from {} to {}",
                         kSubstringReach.low, kSubstringReach.high);
    case Op::ReadTime:
      return fmt::format("'{}' is not a time in the format '{}'", args[0],
                         to_text(*expr.values, 0));
    case Op::Cast: {
      const Type from = expr.args[0]->type;
      const std::string_view quote = from.id == TypeId::Text ? "'" : "";
      return fmt::format("cannot cast {0}{1}{0} from {2} to {3}", quote, args[0], from.name(),
                         expr.type.name());
    }
    default:
      return fmt::format("overflow: {} does not fit {}", spell_call(expr, args), expr.type.name());
  }
}

std::string describe(const Expr& expr, const Batch& row) {
  std::vector<std::string> args;
  for (size_t i = 0; i < expr.args.size(); ++i) {
    const Vector value = evaluate(*expr.args[i], row);
    if (value.state(0) == State::Error) return describe(*expr.args[i], row);
    args.push_back(to_text(value, 0));
    const bool is_when = expr.op == Op::Case && i % 2 == 0;
    if (is_when && (!value.valid(0) || value.integer(0) == 0)) ++i;
  }
  return own_failure(expr, args);
}

}  // namespace

std::string describe_failure(const Expr& expr, const Batch& batch, size_t row) {
  Batch single{.rows = 1};
  for (const Vector& column : batch.columns) {
    single.columns.push_back(row < column.size() ? column.slice(row, 1) : Vector());
  }
  return describe(expr, single);
}

}  // namespace sluice
