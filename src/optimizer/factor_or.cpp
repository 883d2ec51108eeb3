#include "function/binding/build.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// A term that may fail stays, since a FALSE beside it hides the failure.
ExprPtr factored(const ExprPtr& condition, Statistics& statistics) {
  if (condition->op != Op::Or) return condition;
  const auto has = [](std::span<const ExprPtr> terms, const ExprPtr& term) {
    return std::ranges::any_of(terms, [&](const ExprPtr& each) { return same_expr(each, term); });
  };
  std::vector<ExprPtr> common = conjuncts_of(condition->args.front());
  for (const ExprPtr& alternative : condition->args) {
    const std::vector<ExprPtr> terms = conjuncts_of(alternative);
    std::erase_if(common, [&](const ExprPtr& term) { return !has(terms, term); });
  }
  std::erase_if(common, [&](const ExprPtr& term) { return statistics.may_fail(term); });
  if (common.empty()) return condition;
  std::vector<ExprPtr> alternatives;
  for (const ExprPtr& alternative : condition->args) {
    std::vector<ExprPtr> terms = conjuncts_of(alternative);
    std::erase_if(terms, [&](const ExprPtr& term) { return has(common, term); });
    alternatives.push_back(binding::connect(Op::And, terms));
  }
  common.push_back(binding::connect(Op::Or, alternatives));
  return binding::connect(Op::And, common);
}

}  // namespace

void factor_or(Context& context) {
  logical::for_nodes(context.plan, [&](logical::Node& node) {
    if (!node.is<logical::Filter>() && !node.is<logical::Join>()) return;
    logical::for_exprs(node, [&](ExprPtr& expr) { expr = factored(expr, context.statistics); });
    tidy(node);
  });
}

}  // namespace sluice::optimizer
