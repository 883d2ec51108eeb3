#include "function/evaluate.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/error.h"
#include "function/failure.h"
#include "function/infinities.h"
#include "function/operators.h"
#include "function/text_tests.h"

namespace sluice {
namespace {

// An argument's values: an input or a constant where it lies, or else a computed vector.
class Operand {
 public:
  explicit Operand(const Vector* borrowed) : borrowed_(borrowed) {}
  explicit Operand(Vector owned) : owned_(std::move(owned)) {}

  const Vector& operator*() const { return borrowed_ != nullptr ? *borrowed_ : owned_; }
  Vector release() && { return borrowed_ != nullptr ? Vector(*borrowed_) : std::move(owned_); }

 private:
  const Vector* borrowed_ = nullptr;
  Vector owned_;
};

Vector apply_unary(const Expr& expr, const Vector& values) {
  switch (expr.op) {
    case Op::Cast: return operators::cast(values, expr.type);
    case Op::Relabel: return operators::relabel(values, expr.type);
    case Op::Floor:
    case Op::Ceil:
    case Op::Round: return operators::round(expr.op, expr.type, values);
    case Op::In: return operators::in_list(values, *expr.values);
    case Op::IsNull: return operators::is_null(values);
    case Op::Not: return operators::logical_not(values);
    case Op::MayHold: return operators::may_hold(values);
    case Op::DateTrunc: return operators::date_trunc(expr.part, values);
    case Op::Extract: return operators::extract(expr.part, values);
    case Op::ShiftZone: return operators::shift_zone(values, *expr.values);
    case Op::WriteTime: return operators::write_time(values, *expr.values);
    case Op::ReadTime:
    case Op::TryReadTime: return operators::read_time(expr, values);
    case Op::Lower:
    case Op::Upper: return operators::change_case(expr.op, values);
    case Op::Length:
    case Op::Strlen: return operators::length(expr.op, values);
    case Op::Trim:
    case Op::TrimStart:
    case Op::TrimEnd: return operators::trim(expr.op, values);
    case Op::And:
    case Op::Or:
    case Op::Coalesce:
    case Op::Least:
    case Op::Greatest: return values;
    default: return operators::math(expr.op, expr.type, values);
  }
}

Vector apply_binary(const Expr& expr, const Vector& a, const Vector& b) {
  if (is_text_test(expr.op)) return operators::test_text(expr, a, b);
  switch (expr.op) {
    case Op::Round: return operators::round_to_digits(expr.type, a, b);
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual: return operators::compare(expr.op, a, b);
    case Op::NotDistinct: return operators::not_distinct(a, b);
    case Op::And:
    case Op::Or: return operators::connect(expr.op, a, b);
    case Op::Coalesce: return operators::coalesce(a, b);
    case Op::Least:
    case Op::Greatest: return operators::extreme(expr.op, a, b);
    case Op::DivideDown: return operators::divide_down(a, b);
    case Op::AddMonths: return operators::add_months(a, b);
    case Op::Levenshtein: return operators::levenshtein(a, b);
    case Op::Concat: return operators::concat(a, b);
    case Op::Trim:
    case Op::TrimStart:
    case Op::TrimEnd: return operators::trim(expr.op, a, b);
    default: return operators::arithmetic(expr.op, expr.type, a, b);
  }
}

// Long argument lists are folded as they are computed, so few vectors are alive at once.
Operand compute(const Expr& expr, const InputReader& input, Cancellation cancellation) {
  if (expr.op == Op::Input) return Operand(&input(expr.index));
  if (expr.op == Op::Constant) return Operand(expr.values.get());
  const auto argument = [&](size_t index) {
    cancellation.check();
    return compute(*expr.args[index], input, cancellation);
  };
  if (expr.op == Op::Substring)
    return Operand(operators::substring(*argument(0), *argument(1), *argument(2)));
  if (expr.op == Op::Case) {
    size_t next = expr.args.size() - 1;
    Operand result = argument(next);
    for (; next > 0; next -= 2) {
      result = Operand(operators::choose(*argument(next - 2), *argument(next - 1), *result));
    }
    return result;
  }
  Operand result = argument(0);
  if (expr.args.size() == 1) {
    Vector values = apply_unary(expr, *result);
    apply_infinities(expr, *result, nullptr, values);
    return Operand(std::move(values));
  }
  for (size_t next = 1; next < expr.args.size(); ++next) {
    const Operand other = argument(next);
    Vector values = apply_binary(expr, *result, *other);
    apply_infinities(expr, *result, &*other, values);
    result = Operand(std::move(values));
  }
  return result;
}

}  // namespace

Vector evaluate(const Expr& expr, size_t rows, const InputReader& input) {
  if (rows == 0) return {expr.type, 0};
  Operand result = compute(expr, input, {});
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
