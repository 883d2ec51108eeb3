#include "optimizer/folding.h"

#include "function/binding/build.h"
#include "logical/columns.h"

namespace sluice::optimizer {
namespace {

void settle(logical::Limit& limit) {
  if (limit.late_count && limit.late_count->op == Op::Constant)
    limit.count = logical::row_count_of(*std::exchange(limit.late_count, nullptr)->values);
  if (limit.late_offset && limit.late_offset->op == Op::Constant)
    limit.offset =
        logical::row_count_of(*std::exchange(limit.late_offset, nullptr)->values).value_or(0);
}

}  // namespace

ExprPtr fold_with(const ExprPtr& expr, const InputReplacer& replace) {
  if (expr->op == Op::Input) return replace_inputs(expr, replace);
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(fold_with(arg, replace));
  if (args == expr->args) return expr;
  if (expr->op == Op::And || expr->op == Op::Or) return binding::connect(expr->op, args);
  Expr rebuilt = *expr;
  rebuilt.args = std::move(args);
  return binding::fold(std::move(rebuilt));
}

ExprPtr fold_with(const ExprPtr& expr, const logical::Replacements& replacements) {
  return fold_with(expr, [&](const Expr& input) { return replacements.find(input.index); });
}

std::vector<ExprPtr> tidy_conditions(std::span<const ExprPtr> conditions) {
  ExprList distinct;
  for (const ExprPtr& condition : conditions) {
    for (const ExprPtr& part : conjuncts_of(condition)) {
      if (!binding::is_truth(part, true)) distinct.intern(part);
    }
  }
  return distinct.all();
}

void tidy(logical::Node& node) {
  if (auto* const filter = node.as<logical::Filter>())
    filter->conditions = tidy_conditions(filter->conditions);
  if (auto* const join = node.as<logical::Join>())
    join->conditions = tidy_conditions(join->conditions);
  if (auto* const sort = node.as<logical::Sort>())
    std::erase_if(sort->keys, [](const SortKey& key) { return key.expr->op == Op::Constant; });
  if (auto* const limit = node.as<logical::Limit>()) settle(*limit);
}

bool never_holds(const ExprPtr& condition) {
  return binding::is_null_constant(condition) || binding::is_truth(condition, false);
}

bool rejects_nulls(const ExprPtr& condition, const logical::ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& part) { return rejects_nulls(part, columns); };
  if (condition->op == Op::And) return std::ranges::any_of(condition->args, rejects);
  if (condition->op == Op::Or) return std::ranges::all_of(condition->args, rejects);
  return never_holds(fold_with(condition, [&](const Expr& input) {
    return logical::contains(columns, input.index) ? binding::null_of(input.type) : nullptr;
  }));
}

}  // namespace sluice::optimizer
