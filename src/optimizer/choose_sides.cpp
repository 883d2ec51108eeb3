#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::JoinKind;

void choose(logical::Node& node) {
  // A lookup or a probe costs about this much less than a row of an index.
  constexpr double kIndexCost = 2;
  auto* const join = node.as<logical::Join>();
  if (join == nullptr || join->kind == JoinKind::Inner) return;
  const double left = node.inputs[0]->rows;
  const double right = node.inputs[1]->rows;
  if (join->keeps_left_order()) {
    join->runs_left_first = kIndexCost * left < right;
  } else if ((join->kind == JoinKind::Left ? kIndexCost * left : left) < right) {
    std::swap(node.inputs[0], node.inputs[1]);
    if (join->kind != JoinKind::Full)
      join->kind = join->kind == JoinKind::Left ? JoinKind::Right : JoinKind::Left;
  }
}

}  // namespace

void estimate_all(Context& context) {
  logical::for_nodes(context.plan, [&](logical::Node& node) {
    if (node.rows == 0) context.estimator.estimate(node);
  });
}

void choose_sides(Context& context) {
  bool has_choice = false;
  logical::for_nodes(context.plan, [&](logical::Node& node) {
    has_choice |= node.is<logical::Join>() && node.as<logical::Join>()->kind != JoinKind::Inner;
  });
  if (!has_choice) return;
  estimate_all(context);
  logical::for_nodes(context.plan, choose);
}

}  // namespace sluice::optimizer
