#include "function/expr.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/memory_budget.h"

namespace sluice {
namespace {

bool same_values(const Vector* a, const Vector* b) {
  if (a == b) return true;
  if (a == nullptr || b == nullptr || a->type() != b->type() || a->size() != b->size()) {
    return false;
  }
  for (size_t row = 0; row < a->size(); ++row) {
    if (!identical(*a, row, *b, row)) return false;
  }
  return true;
}

}  // namespace

ExprPtr make_expr(Expr expr) {
  // A constant's value, with its own small blocks and the allocator's headers.
  constexpr size_t kValueBytes = sizeof(Vector) + 128;
  struct Counted {
    MemoryCharge charge;
    Expr expr;
  };
  Cancellation().check();
  MemoryCharge charge(sizeof(Counted) + (expr.args.capacity() * sizeof(ExprPtr)) +
                      (expr.op == Op::Constant ? kValueBytes : 0));
  auto counted = std::make_shared<Counted>(Counted{std::move(charge), std::move(expr)});
  const Expr* const node = &counted->expr;
  return {std::move(counted), node};
}

ExprPtr make_input(size_t index, Type type) {
  return make_expr({.op = Op::Input, .type = type, .index = index});
}

ExprPtr make_constant(Vector value) {
  const Type type = value.type();
  return make_expr(
      {.op = Op::Constant, .type = type, .values = std::make_shared<Vector>(std::move(value))});
}

ExprPtr make_call(Op op, Type type, std::vector<ExprPtr> args) {
  return make_expr({.op = op, .type = type, .args = std::move(args)});
}

ExprPtr with_args(const Expr& expr, std::vector<ExprPtr> args) {
  return make_expr({expr.op, expr.type, std::move(args), expr.index, expr.part, expr.values,
                    expr.on_infinity, expr.body});
}

bool same_node(const Expr& a, const Expr& b) {
  return a.op == b.op && a.type == b.type && a.index == b.index && a.part == b.part &&
         a.on_infinity == b.on_infinity && same_values(a.values.get(), b.values.get()) &&
         same_expr(a.body, b.body);
}

bool same_expr(const ExprPtr& a, const ExprPtr& b) {
  if (a == b) return true;
  return a && b && same_node(*a, *b) && std::ranges::equal(a->args, b->args, same_expr);
}

ExprPtr substitute(const ExprPtr& expr, std::span<const ExprPtr> inputs) {
  if (!expr || expr->op == Op::Constant) return expr;
  if (expr->op == Op::Input) return inputs[expr->index];
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(substitute(arg, inputs));
  return with_args(*expr, std::move(args));
}

void collect_inputs(const ExprPtr& expr, std::vector<size_t>& indices) {
  if (!expr) return;
  if (expr->op == Op::Input) {
    const auto place = std::ranges::lower_bound(indices, expr->index);
    if (place == indices.end() || *place != expr->index) indices.insert(place, expr->index);
  }
  for (const ExprPtr& arg : expr->args) collect_inputs(arg, indices);
}

}  // namespace sluice
