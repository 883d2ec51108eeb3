#include "function/infinities.h"

#include "function/registry.h"
#include "function/scalar/loops.h"
#include "types/infinite_time.h"

namespace sluice {
namespace {

bool holds_infinity(const Vector* values) {
  const Type type = values->type();
  if (!type.is_temporal()) return false;
  const auto is_an_end = [end = infinity_of(type)](i64 time) {
    return u64{time == end} | u64{time == -end};
  };
  return union_of(values->size(), is_an_end, values->values<i64>().data()) != 0;
}

// Of the first infinite argument. 0 if there is none, or if some argument is not Valid.
int sign_of_infinity(const KernelArgs& in, size_t row) {
  int sign = 0;
  for (const Vector* arg : in.args) {
    if (scalar::state_at(*arg, row) != State::Valid) return 0;
    if (sign != 0 || !arg->type().is_temporal()) continue;
    const i64 time = scalar::Reader<i64>(*arg)[row];
    if (is_infinite(time, arg->type())) sign = time < 0 ? -1 : 1;
  }
  return sign;
}

}  // namespace

OnInfinity on_infinity(const Expr& expr) {
  const bool is_overridden = expr.on_infinity != OnInfinity::Ordinary;
  const OnInfinity rule = is_overridden ? expr.on_infinity : function_of(expr).on_infinity;
  const auto is_time = [](const ExprPtr& arg) { return arg->type.is_temporal(); };
  if (rule == OnInfinity::Ordinary || std::ranges::none_of(expr.args, is_time))
    return OnInfinity::Ordinary;
  if (rule != OnInfinity::Keep || expr.type.is_temporal()) return rule;
  // A cast to text writes the word.
  return expr.op == Op::Cast ? OnInfinity::Ordinary : OnInfinity::Fail;
}

void apply_infinities(const KernelArgs& in, Vector& result) {
  const OnInfinity rule = on_infinity(in.expr);
  if (rule == OnInfinity::Ordinary || std::ranges::none_of(in.args, holds_infinity)) return;
  for (size_t row = 0; row < result.size(); ++row) {
    const int sign = sign_of_infinity(in, row);
    if (sign == 0) continue;
    if (rule == OnInfinity::Keep) {
      result.values<i64>()[row] = sign * infinity_of(in.expr.type);
      result.set_state(row, State::Valid);
    } else {
      result.set_state(row, rule == OnInfinity::Null ? State::Null : State::Error);
    }
  }
}

}  // namespace sluice
