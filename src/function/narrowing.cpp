#include "function/narrowing.h"

namespace sluice {
namespace {

struct Narrowed {
  ExprPtr expr;
  ValueBounds bounds;
};

bool is_wide(Type type) { return type.storage() == Storage::Wide; }
bool is_exact_number(Type type) { return type.is_numeric() && !type.is_real(); }

// Whether its kernel asks no more of an exact argument's type than its storage and scale.
bool takes_any_label(const Expr& expr) {
  const Op op = expr.op;
  return (op >= Op::Add && op <= Op::Multiply) || op == Op::Negate || op == Op::Abs ||
         (op >= Op::Equal && op <= Op::NotDistinct) || op == Op::IsNull || is_choice(expr) ||
         (op == Op::Cast && expr.type.is_numeric());
}

bool changes_nothing(const Narrowed& arg) {
  const Expr& cast = *arg.expr;
  if (cast.op != Op::Cast || arg.bounds.fails_itself) return false;
  const Type from = cast.args[0]->type;
  return is_exact_number(from) && is_exact_number(cast.type) && from.scale == cast.type.scale &&
         from.storage() == cast.type.storage();
}

ExprPtr narrow_constant(const ExprPtr& constant, const Interval& range) {
  const Type type = narrowest(constant->type, range);
  if (type == constant->type) return constant;
  return make_constant(constant->values->valid(0) ? Vector::of_integer(type, range.low)
                                                  : Vector::nulls(type, 1));
}

Narrowed narrow(const ExprPtr& expr, const std::function<NarrowInput(size_t)>& input) {
  if (expr->op == Op::Input) {
    const NarrowInput own = input(expr->index);
    return {is_wide(expr->type) ? make_input(expr->index, own.type) : expr, own.bounds};
  }
  std::vector<Narrowed> parts;
  std::vector<ValueBounds> part_bounds;
  for (const ExprPtr& arg : expr->args)
    part_bounds.push_back(parts.emplace_back(narrow(arg, input)).bounds);
  const ValueBounds bounds = derive(*expr, part_bounds);
  if (expr->op == Op::Constant) return {narrow_constant(expr, bounds.range), bounds};

  Expr node = *expr;
  if (!bounds.fails_itself) node.type = narrowest(expr->type, bounds.range);
  const auto stays_wide = [](const Narrowed& part) { return is_wide(part.expr->type); };
  const bool narrows =
      takes_any_label(*expr) && !is_wide(node.type) && std::ranges::none_of(parts, stays_wide);
  if (!narrows) node.type = expr->type;
  for (size_t index = 0; ExprPtr& arg : node.args) {
    const Narrowed& part = parts[index++];
    if (narrows) {
      arg = changes_nothing(part) ? part.expr->args[0] : part.expr;
    } else {
      arg = part.expr->type == arg->type ? part.expr : make_call(Op::Cast, arg->type, {part.expr});
    }
  }
  const bool is_same = node.type == expr->type && node.args == expr->args;
  return {is_same ? expr : make_expr(std::move(node)), bounds};
}

}  // namespace

Type narrowest(Type type, const Interval& range) {
  constexpr int kNarrowDigits = 18;
  if (!is_wide(type) || type.scale > kNarrowDigits) return type;
  const Type narrow =
      type.id == TypeId::Decimal ? Type::decimal(kNarrowDigits, type.scale) : TypeId::BigInt;
  return narrow.range().contains(range) ? narrow : type;
}

ExprPtr narrowed(const ExprPtr& expr, const std::function<NarrowInput(size_t)>& input) {
  return narrow(expr, input).expr;
}

}  // namespace sluice
