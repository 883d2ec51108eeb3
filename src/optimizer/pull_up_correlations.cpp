// Most subqueries depend on the query around them only through conditions:
//
//   exists (select * from b where b.k = a.k and b.x < a.x)    a semi join on both
//   (select max(x) from b where b.k = a.k)                    a join with b grouped by k

#include "logical/columns.h"
#include "logical/copy.h"
#include "logical/idioms.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::ColumnSet;
using logical::JoinKind;
using logical::Node;
using logical::NodePtr;

std::vector<ExprPtr>* movable_conditions(Node& node) {
  if (auto* const filter = node.as<logical::Filter>()) return &filter->conditions;
  auto* const join = node.as<logical::Join>();
  return join != nullptr && join->kind == JoinKind::Inner ? &join->conditions : nullptr;
}

// Whether a condition on that input's rows could as well be tested on the node's.
bool lets_conditions_up(const Node& node, size_t input) {
  if (const auto* const join = node.as<logical::Join>())
    return !join->pads(input) && (input == 0 || join->kind == JoinKind::Inner);
  if (const auto* const aggregate = node.as<logical::Aggregate>()) return !aggregate->keys.empty();
  return node.is<logical::Filter>() || node.is<logical::Project>() || node.is<logical::Sort>();
}

class Puller {
 public:
  Puller(ColumnSet outer, Context& context)
      : outer_(std::move(outer)), ids_(context.plan.ids), statistics_(context.statistics) {}

  // Below a grouping only equalities can go, as further keys.
  [[nodiscard]] bool can_pull(Node& node, bool is_grouped) const {
    if (const std::vector<ExprPtr>* const conditions = movable_conditions(node)) {
      const auto is_movable = [&](const ExprPtr& condition) {
        return !is_grouped || !logical::reads_any(condition, outer_) || as_key(condition, node);
      };
      if (!std::ranges::all_of(*conditions, is_movable)) return false;
    } else if (must_stay_above(node)) {
      return false;
    }
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      Node& below = *node.inputs[input];
      if (lets_conditions_up(node, input)
              ? !can_pull(below, is_grouped || node.is<logical::Aggregate>())
              : !logical::common(logical::free_columns(below), outer_).empty())
        return false;
    }
    return true;
  }

  // Above the conditions, that is. Without them, it would see rows that no outer row reaches.
  [[nodiscard]] bool must_stay_above(const Node& node) const {
    if (!logical::common(logical::columns_read_by(node), outer_).empty()) return true;
    bool may_fail = false;
    logical::for_exprs(node, [&](const ExprPtr& expr) { may_fail |= statistics_.may_fail(expr); });
    return may_fail && !logical::common(logical::free_columns(node), outer_).empty();
  }

  std::vector<ExprPtr> pull(Node& node) {
    std::vector<ExprPtr> pulled;
    for (const NodePtr& input : node.inputs)
      std::ranges::move(pull(*input), std::back_inserter(pulled));
    if (std::vector<ExprPtr>* const conditions = movable_conditions(node)) {
      std::erase_if(*conditions, [&](const ExprPtr& condition) {
        if (!logical::reads_any(condition, outer_)) return false;
        pulled.push_back(condition);
        return true;
      });
    }
    if (auto* const aggregate = node.as<logical::Aggregate>()) {
      for (ExprPtr& condition : pulled) {
        logical::Comparison key = as_key(condition, *node.inputs.front()).value();
        key.right = aggregate->keys.emplace_back(logical::Computed{ids_.take(), key.right}).input();
        condition = logical::as_condition(key);
      }
    }
    return pulled;
  }

 private:
  [[nodiscard]] std::optional<logical::Comparison> as_key(const ExprPtr& condition,
                                                          const Node& node) const {
    const auto found = logical::as_comparison(condition, outer_, logical::columns_of(node));
    return found && logical::is_equality(*found) ? found : std::nullopt;
  }

  ColumnSet outer_;
  logical::ColumnIds& ids_;
  Statistics& statistics_;
};

// An aggregate without keys has a row for every left row, so the projections above it can follow
// the join, and a count needs a 0 where there is no group.
bool pull_from_total(NodePtr& node, Puller& puller, logical::ColumnIds& ids) {
  auto& join = *node->as<logical::Join>();
  NodePtr* total = &node->inputs[1];
  while ((*total)->is<logical::Project>()) total = &(*total)->inputs.front();
  auto* const aggregate = (*total)->as<logical::Aggregate>();
  if (!join.conditions.empty() || !join.has_right_columns() || aggregate == nullptr ||
      !aggregate->has_one_row() || puller.must_stay_above(**total) ||
      !puller.can_pull(*(*total)->inputs.front(), true))
    return false;
  join = {JoinKind::Single, puller.pull(**total)};
  std::vector<logical::Computed> counts = logical::take_counts(*aggregate, ids);
  const bool has_projections = total != &node->inputs[1];
  NodePtr above = has_projections ? std::exchange(node->inputs[1], std::move(*total)) : nullptr;
  node = logical::make_project(std::move(node), std::move(counts));
  if (!has_projections) return true;
  *total = std::move(node);
  node = std::move(above);
  return true;
}

void pull_up_in(NodePtr& node, Context& context) {
  for (NodePtr& input : node->inputs) pull_up_in(input, context);
  auto* const join = node->as<logical::Join>();
  if (join == nullptr || !join->is_dependent) return;
  Puller puller(logical::columns_of(*node->inputs[0]), context);
  if (pull_from_total(node, puller, context.plan.ids) || !puller.can_pull(*node->inputs[1], false))
    return;
  std::ranges::move(puller.pull(*node->inputs[1]), std::back_inserter(join->conditions));
  join->is_dependent = false;
}

}  // namespace

void pull_up_correlations(Context& context) {
  logical::for_trees(context.plan, [&](NodePtr& root) { pull_up_in(root, context); });
}

}  // namespace sluice::optimizer
