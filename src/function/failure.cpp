#include "function/failure.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "function/evaluate.h"
#include "function/infinities.h"
#include "function/registry.h"
#include "function/spelling.h"
#include "types/value_text.h"

namespace sluice {
namespace {

// The arguments are all Valid.
std::string own_failure(const Expr& expr, SpeltArgs args) {
  if (expr.op == Op::Input || expr.op == Op::Constant)
    return fmt::format("a value of type {} could not be computed", expr.type.name());
  const auto is_infinity = [](const std::string& arg) { return arg.ends_with("infinity"); };
  if (on_infinity(expr) == OnInfinity::Fail && std::ranges::any_of(args, is_infinity))
    return "cannot compute with an infinite date or timestamp; leave those rows out with WHERE";
  const ScalarFunction& function = function_of(expr);
  if (function.failure != nullptr) return function.failure(expr, args);
  if (function.fails != on_overflow) return "cannot compute " + spell_call(expr, args);
  return fmt::format("overflow: {} does not fit {}", spell_call(expr, args), expr.type.name());
}

// Nothing if the kernel does not throw.
std::optional<std::string> kernel_failure(const Expr& expr, const Batch& row) {
  std::vector<Vector> values;
  std::vector<const Vector*> args;
  values.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(&values.emplace_back(evaluate(*arg, row)));
  Vector spare;
  std::any kept;
  try {
    std::ignore = function_of(expr).kernel({expr, args, &spare, true, &kept, true});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    return error.what();
  }
  return std::nullopt;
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
  const auto own = function_of(expr).explains_itself ? kernel_failure(expr, row) : std::nullopt;
  return own ? *own : own_failure(expr, args);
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
