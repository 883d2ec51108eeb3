#include "function/evaluate.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/error.h"
#include "function/failure.h"
#include "function/infinities.h"
#include "function/registry.h"

namespace sluice {
namespace {

// An argument's values: an input or a constant where it lies, or else a computed vector.
class Argument {
 public:
  explicit Argument(const Vector* borrowed) : borrowed_(borrowed) {}
  explicit Argument(Vector owned) : owned_(std::move(owned)) {}

  const Vector& operator*() const { return borrowed_ != nullptr ? *borrowed_ : owned_; }
  Vector release() && { return borrowed_ != nullptr ? Vector(*borrowed_) : std::move(owned_); }

 private:
  const Vector* borrowed_ = nullptr;
  Vector owned_;
};

Argument run_kernel(const ScalarFunction& function, const KernelArgs& in) {
  Vector values = function.kernel(in);
  apply_infinities(in, values);
  return Argument(std::move(values));
}

// Long argument lists are folded as they are computed, so few vectors are alive at once.
Argument compute(const Expr& expr, const InputReader& input, Cancellation cancellation) {
  if (expr.op == Op::Input) return Argument(&input(expr.index));
  if (expr.op == Op::Constant) return Argument(expr.values.get());
  const ScalarFunction& function = function_of(expr);
  const size_t count = expr.args.size();
  const auto argument = [&](size_t index) {
    cancellation.check();
    return compute(*expr.args[index], input, cancellation);
  };
  const auto apply = [&](const auto&... args) {
    return run_kernel(function, {expr, std::array<const Vector*, sizeof...(args)>{&*args...}});
  };
  if (expr.op == Op::Case) {
    Argument result = argument(count - 1);
    for (size_t next = count - 1; next > 0; next -= 2)
      result = apply(argument(next - 2), argument(next - 1), result);
    return result;
  }
  if (function.folds || count == 2) {
    Argument result = argument(0);
    for (size_t next = 1; next < count; ++next) result = apply(result, argument(next));
    return result;
  }
  if (count == 1) return apply(argument(0));
  std::vector<Argument> computed;
  std::vector<const Vector*> args;
  computed.reserve(count);
  for (size_t next = 0; next < count; ++next)
    args.push_back(&*computed.emplace_back(argument(next)));
  return run_kernel(function, {expr, args});
}

}  // namespace

Vector evaluate(const Expr& expr, size_t rows, const InputReader& input) {
  if (rows == 0) return {expr.type, 0};
  Argument result = compute(expr, input, {});
  return (*result).size() == rows ? std::move(result).release() : (*result).repeat(0, rows);
}

Vector evaluate(const Expr& expr, const Batch& batch) {
  return evaluate(expr, batch.rows,
                  [&](size_t index) -> const Vector& { return batch.columns[index]; });
}

Vector evaluate_or_throw(const Expr& expr, const Batch& batch) {
  Vector result = evaluate(expr, batch);
  const std::span<const State> states = result.states();
  const auto failed = std::ranges::find(states, State::Error);
  if (failed == states.end()) return result;
  const auto row = static_cast<size_t>(failed - states.begin());
  fail(ErrorKind::Data, "{}", describe_failure(expr, batch, row));
}

}  // namespace sluice
