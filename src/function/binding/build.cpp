#include "function/binding/build.h"

#include <algorithm>

#include "base/error.h"
#include "function/binding/local_time.h"
#include "function/evaluate.h"
#include "function/nested/conversions.h"
#include "function/registry.h"

namespace sluice::binding {
namespace {

bool is_constant(const ExprPtr& expr) { return expr->op == Op::Constant; }

}  // namespace

ExprPtr null_of(Type type) { return make_constant(Vector::nulls(type, 1)); }

ExprPtr integer_of(Type type, i128 value) { return make_constant(Vector::of_integer(type, value)); }

ExprPtr truth_of(bool value) { return integer_of(TypeId::Boolean, value ? 1 : 0); }

ExprPtr text_of(std::string_view text) { return make_constant(Vector::of_text(text)); }

std::optional<std::string_view> constant_text(const ExprPtr& expr) {
  if (!is_constant(expr) || is_null_constant(expr)) return std::nullopt;
  return expr->values->values<std::string_view>()[0];
}

bool is_null_constant(const ExprPtr& expr) { return is_constant(expr) && !expr->values->valid(0); }

bool is_truth(const ExprPtr& expr, bool value) {
  return is_constant(expr) && expr->values->valid(0) && (expr->values->integer(0) != 0) == value;
}

ExprPtr fold(Expr expr) {
  if (function_of(expr).nulls == Nulls::Strict &&
      std::ranges::any_of(expr.args, is_null_constant)) {
    return null_of(expr.type);
  }
  if (std::ranges::all_of(expr.args, is_constant)) {
    Vector value = evaluate(expr, {.rows = 1});
    if (value.state(0) != State::Error) return make_constant(std::move(value));
  }
  return make_expr(std::move(expr));
}

ExprPtr call(Op op, Type type, std::vector<ExprPtr> args) {
  return fold({op, type, std::move(args)});
}

ExprPtr cast_to(Type type, ExprPtr expr) {
  const Type from = expr->type;
  if (from == type) return expr;
  if (is_zoned(from) || is_zoned(type)) {
    if (ExprPtr local = cast_in_zone(type, expr)) return local;
  }
  if (std::max(from.id, type.id) > TypeId::Interval) return nested::convert(type, expr, false);
  const bool always_casts =
      from.id == TypeId::Text || type.id == TypeId::Text || is_null_constant(expr);
  const bool are_kin = from.is_temporal() == type.is_temporal() && from.id != TypeId::Interval &&
                       type.id != TypeId::Interval;
  if (!always_casts && from.id != TypeId::Null && !are_kin) {
    fail(ErrorKind::Binding, "cannot cast {} to {}", from.name(), type.name());
  }
  return call(Op::Cast, type, {std::move(expr)});
}

ExprPtr try_cast_to(Type type, const ExprPtr& expr) {
  return type.is_nested() ? nested::convert(type, expr, true) : cast_to(type, expr);
}

ExprPtr relabel(Type type, ExprPtr expr) {
  if (type.is_bytes())
    return expr->type == type ? expr : call_typed("RELABEL", type, {std::move(expr)});
  if (expr->op == Op::Relabel && expr->type.id != TypeId::Date) expr = expr->args[0];
  return expr->type == type ? std::move(expr) : call(Op::Relabel, type, {std::move(expr)});
}

ExprPtr with_big_integer(Op op, ExprPtr left, i64 right) {
  const i64 neutral = op == Op::Add || op == Op::Subtract ? 0 : 1;
  if (right == neutral && op != Op::Modulo) return left;
  return call(op, TypeId::BigInt, {std::move(left), integer_of(TypeId::BigInt, right)});
}

ExprPtr typed(ExprPtr expr) {
  return expr->type.id == TypeId::Null ? cast_to(TypeId::Integer, std::move(expr))
                                       : std::move(expr);
}

ExprPtr typed_throughout(ExprPtr expr) {
  if (!expr->type.is_nested()) return expr;
  const Type type = expr->type.with_leaves(
      [](Type leaf) { return leaf.id == TypeId::Null ? TypeId::Integer : leaf; });
  return relabel(type, std::move(expr));
}

ExprPtr without_enums(ExprPtr expr) {
  const Type type = expr->type.with_leaves(
      [](Type leaf) { return leaf.id == TypeId::Enum ? TypeId::Text : leaf; });
  return cast_to(type, std::move(expr));
}

ExprPtr ready_to_write(ExprPtr expr) {
  const Type type =
      expr->type.with_leaves([](Type leaf) { return is_zoned(leaf) ? TypeId::Text : leaf; });
  return without_enums(cast_to(type, std::move(expr)));
}

ExprPtr is_null(ExprPtr expr) {
  return call(Op::IsNull, TypeId::Boolean, {typed(std::move(expr))});
}

ExprPtr as_filter(ExprPtr condition) {
  ExprPtr filter = cast_to(TypeId::Boolean, std::move(condition));
  return is_truth(filter, true) ? nullptr : std::move(filter);
}

ExprPtr negation(ExprPtr condition) {
  return call(Op::Not, TypeId::Boolean, {cast_to(TypeId::Boolean, std::move(condition))});
}

ExprPtr connect(Op op, const std::vector<ExprPtr>& conditions) {
  const bool deciding = op == Op::Or;
  std::vector<ExprPtr> links;
  links.reserve(conditions.size());
  for (const ExprPtr& condition : conditions) {
    ExprPtr link = cast_to(TypeId::Boolean, condition);
    if (is_truth(link, deciding)) return link;
    if (link->op == op) {
      links.insert(links.end(), link->args.begin(), link->args.end());
    } else if (!is_truth(link, !deciding)) {
      links.push_back(std::move(link));
    }
  }
  if (links.empty()) return truth_of(!deciding);
  return links.size() == 1 ? links[0] : call(op, TypeId::Boolean, std::move(links));
}

}  // namespace sluice::binding
