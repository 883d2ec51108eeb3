#include "optimizer/part_filter.h"

#include <algorithm>

#include "function/evaluate.h"
#include "function/inspect.h"
#include "function/rewrite.h"

namespace sluice::optimizer {
namespace {

using BoundsOfColumn = std::function<io::Bounds(size_t column)>;

// What a condition may be in some row. It is safe to allow too much.
struct Outcomes {
  bool can_hold = true;
  bool can_be_false = true;
  bool can_fail = true;
};

// If such a cast succeeds at both ends of a range, it succeeds and stays in order between them.
bool keeps_order(Type from, Type to) {
  if (from.is_temporal()) return to.is_temporal();
  if (from.is_real()) return to.id == TypeId::Double;
  if (from.id == TypeId::Decimal) return to.id == TypeId::Decimal;
  return from.is_integer() && to.is_numeric() && (from.id != TypeId::HugeInt || !to.is_real());
}

bool less(const Vector& a, size_t a_row, const Vector& b, size_t b_row) {
  return with_storage(a.type().storage(), [&]<typename T>(T) {
    return sql_less(a.values<T>()[a_row], b.values<T>()[b_row]);
  });
}

Outcomes negated(Outcomes outcomes) {
  return {outcomes.can_be_false, outcomes.can_hold, outcomes.can_fail};
}

// Of values between `ends`, against one row of `constants`.
Outcomes compare(Op op, const Vector& ends, const Vector& constants, size_t row) {
  const bool some_below = less(ends, 0, constants, row);
  const bool some_above = less(constants, row, ends, 1);
  const bool all_below = less(ends, 1, constants, row);
  const bool all_above = less(constants, row, ends, 0);
  const Outcomes equal{!all_below && !all_above, some_below || some_above, false};
  switch (op) {
    case Op::Equal: return equal;
    case Op::NotEqual: return negated(equal);
    case Op::Less: return {some_below, !all_below, false};
    case Op::GreaterEqual: return {!all_below, some_below, false};
    case Op::Greater: return {some_above, !all_above, false};
    default: return {!all_above, some_above, false};
  }
}

class Judge {
 public:
  explicit Judge(const BoundsOfColumn& bounds) : bounds_(bounds) {}

  [[nodiscard]] Outcomes outcomes_of(const Expr& condition) const {
    switch (condition.op) {
      case Op::And: return all_of(condition, false);
      case Op::Or: return negated(all_of(condition, true));
      case Op::Not: return negated(outcomes_of(*condition.args[0]));
      case Op::IsNull: return null_test(*condition.args[0]);
      case Op::In: return against(*condition.args[0], Op::Equal, *condition.values);
      case Op::Input: return against(condition, Op::Equal, Vector::of_integer(TypeId::Boolean, 1));
      case Op::Equal:
      case Op::NotEqual:
      case Op::Less:
      case Op::LessEqual:
      case Op::Greater:
      case Op::GreaterEqual: return comparison(condition);
      default: return {};
    }
  }

 private:
  // Nothing unless the operand is sure not to fail.
  [[nodiscard]] std::optional<io::Bounds> bounds_of(const Expr& operand) const {
    if (operand.op == Op::Input) return bounds_(operand.index);
    if (operand.op != Op::Cast) return std::nullopt;
    const Expr& argument = *operand.args[0];
    if (!keeps_order(argument.type, operand.type)) return std::nullopt;
    std::optional<io::Bounds> bounds = bounds_of(argument);
    if (!bounds || !bounds->may_hold_value) return bounds;
    if (!bounds->ends) return std::nullopt;
    const ExprPtr cast = with_args(operand, {make_input(0, argument.type)});
    bounds->ends = evaluate(*cast, Batch{2, {std::move(*bounds->ends)}});
    if (!bounds->ends->valid(0) || !bounds->ends->valid(1)) return std::nullopt;
    return bounds;
  }

  [[nodiscard]] Outcomes all_of(const Expr& connective, bool negates) const {
    Outcomes all{.can_be_false = false, .can_fail = false};
    for (const ExprPtr& argument : connective.args) {
      const Outcomes own = negates ? negated(outcomes_of(*argument)) : outcomes_of(*argument);
      all.can_hold &= own.can_hold;
      all.can_be_false |= own.can_be_false;
      all.can_fail |= own.can_fail;
    }
    return all;
  }

  [[nodiscard]] Outcomes null_test(const Expr& operand) const {
    const std::optional<io::Bounds> bounds = bounds_of(operand);
    return bounds ? Outcomes{bounds->may_hold_null, bounds->may_hold_value, false} : Outcomes();
  }

  // Whether the comparison holds for any of the constants.
  [[nodiscard]] Outcomes against(const Expr& operand, Op op, const Vector& constants) const {
    const std::optional<io::Bounds> bounds = bounds_of(operand);
    if (!bounds || constants.type() != operand.type) return {};
    if (!bounds->may_hold_value) return {false, false, false};
    if (!bounds->ends) return {.can_fail = false};
    Outcomes any{.can_hold = false, .can_fail = false};
    for (size_t row = 0; row < constants.size(); ++row) {
      const Outcomes own = compare(op, *bounds->ends, constants, row);
      any.can_hold |= own.can_hold;
      any.can_be_false &= own.can_be_false;
    }
    return any;
  }

  [[nodiscard]] Outcomes comparison(const Expr& condition) const {
    const auto is_value = [](const Expr& expr) {
      return expr.op == Op::Constant && expr.values->valid(0);
    };
    const Expr& left = *condition.args[0];
    const Expr& right = *condition.args[1];
    if (is_value(right)) return against(left, condition.op, *right.values);
    if (is_value(left)) return against(right, mirrored(condition.op), *left.values);
    return {};
  }

  const BoundsOfColumn& bounds_;
};

}  // namespace

std::vector<size_t> parts_to_read(const io::FileTable& files, const ExprPtr& filter) {
  const std::vector<ExprPtr> conjuncts = conjuncts_of(filter);
  std::vector<size_t> parts;
  for (size_t part = 0; part < files.parts().size(); ++part) {
    const BoundsOfColumn bounds = [&](size_t column) { return files.bounds(part, column); };
    // A conjunct that drops a row also hides the failures of the others in it.
    const auto drops_every_row = [&](const ExprPtr& conjunct) {
      const Outcomes outcomes = Judge(bounds).outcomes_of(*conjunct);
      return !outcomes.can_hold && !outcomes.can_fail;
    };
    if (std::ranges::none_of(conjuncts, drops_every_row)) parts.push_back(part);
  }
  return parts;
}

}  // namespace sluice::optimizer
