#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// What follows from the condition for these columns alone. It may be TRUE.
ExprPtr implied(const ExprPtr& condition, const logical::ColumnSet& columns,
                Statistics& statistics) {
  if (condition->op != Op::And && condition->op != Op::Or) {
    const bool stays = logical::reads_only(condition, columns) && !statistics.may_fail(condition);
    return stays ? condition : binding::truth_of(true);
  }
  std::vector<ExprPtr> parts;
  for (const ExprPtr& part : condition->args) parts.push_back(implied(part, columns, statistics));
  return binding::connect(condition->op, parts);
}

void imply_below(logical::Node& node, Statistics& statistics) {
  const auto* const join = node.as<logical::Join>();
  for (size_t side = 0; join != nullptr && side < 2; ++side) {
    std::vector<ExprPtr> own;
    for (const ExprPtr& condition : join->conditions) {
      if (condition->op == Op::Or && !join->preserves(side))
        own.push_back(implied(condition, logical::columns_of(*node.inputs[side]), statistics));
    }
    if (!tidy_conditions(own).empty()) push_down(node.inputs[side], std::move(own), statistics);
  }
  for (const logical::NodePtr& input : node.inputs) imply_below(*input, statistics);
}

}  // namespace

void imply_filters(Context& context) {
  logical::for_trees(context.plan,
                     [&](logical::NodePtr& root) { imply_below(*root, context.statistics); });
}

}  // namespace sluice::optimizer
