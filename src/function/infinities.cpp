#include "function/infinities.h"

#include "function/loops.h"
#include "types/infinite_time.h"

namespace sluice {
namespace {

bool holds_infinity(const Vector& values) {
  const Type type = values.type();
  return type.is_temporal() && std::ranges::any_of(values.values<i64>(), [type](i64 time) {
           return is_infinite(time, type);
         });
}

bool is_infinite_at(const Vector& values, size_t row) {
  return values.type().is_temporal() &&
         is_infinite(operators::Reader<i64>(values)[row], values.type());
}

}  // namespace

OnInfinity on_infinity(const Expr& expr) {
  if (expr.args.empty() || !expr.args[0]->type.is_temporal()) return OnInfinity::Ordinary;
  if (expr.on_infinity != OnInfinity::Ordinary) return expr.on_infinity;
  switch (expr.op) {
    case Op::Cast: return expr.type.is_temporal() ? OnInfinity::Keep : OnInfinity::Ordinary;
    case Op::Relabel:
    case Op::Add:
    case Op::Subtract:
    case Op::DateTrunc:
    case Op::AddMonths:
    case Op::ShiftZone: return expr.type.is_temporal() ? OnInfinity::Keep : OnInfinity::Fail;
    case Op::Extract: return OnInfinity::Null;
    default: return OnInfinity::Ordinary;
  }
}

void apply_infinities(const Expr& expr, const Vector& a, const Vector* b, Vector& result) {
  const OnInfinity rule = on_infinity(expr);
  if (rule == OnInfinity::Ordinary) return;
  if (b == nullptr) b = &a;
  if (!holds_infinity(a) && (b == &a || !holds_infinity(*b))) return;
  for (size_t row = 0; row < result.size(); ++row) {
    if (operators::state_at(a, row) != State::Valid || operators::state_at(*b, row) != State::Valid)
      continue;
    if (!is_infinite_at(a, row) && !is_infinite_at(*b, row)) continue;
    if (rule == OnInfinity::Keep) {
      result.values<i64>()[row] =
          (operators::Reader<i64>(a)[row] < 0 ? -1 : 1) * infinity_of(expr.type);
      result.set_state(row, State::Valid);
    } else {
      result.set_state(row, rule == OnInfinity::Null ? State::Null : State::Error);
    }
  }
}

}  // namespace sluice
