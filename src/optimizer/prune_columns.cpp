#include <ranges>
#include <unordered_map>

#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::ColumnSet;

void drop_unneeded(logical::UnionAll& all, const ColumnSet& needed) {
  size_t kept = 0;
  for (size_t column = 0; column < all.columns.size(); ++column) {
    if (!logical::contains(needed, all.columns[column].id)) continue;
    for (std::vector<ExprPtr>& branch : all.branches) branch[kept] = branch[column];
    all.columns[kept++] = all.columns[column];
  }
  all.columns.resize(kept);
  for (std::vector<ExprPtr>& branch : all.branches) branch.resize(kept);
}

// Returns whether the operator has anything left to do.
bool drop_unneeded(logical::Node& node, const ColumnSet& needed) {
  const auto is_unneeded = [&](const auto& column) {
    return !logical::contains(needed, column.id);
  };
  const auto keeps_some = [&](auto& columns) {
    std::erase_if(columns, is_unneeded);
    return !columns.empty();
  };
  if (auto* const scan = node.as<logical::Scan>()) {
    std::erase_if(scan->columns,
                  [&](size_t column) { return !logical::contains(needed, scan->first + column); });
  } else if (auto* const aggregate = node.as<logical::Aggregate>()) {
    // unnest changes the row count, so it cannot be pruned.
    std::erase_if(aggregate->aggregates, [&](const logical::Aggregated& column) {
      return is_unneeded(column) && !column.call.is_list();
    });
  } else if (auto* const all = node.as<logical::UnionAll>()) {
    drop_unneeded(*all, needed);
  } else if (auto* const ref = node.as<logical::CteRef>()) {
    keeps_some(ref->columns);
  } else if (auto* const project = node.as<logical::Project>()) {
    return keeps_some(project->columns);
  } else if (auto* const window = node.as<logical::Window>()) {
    return keeps_some(window->windows);
  } else if (const auto* const join = node.as<logical::Join>()) {
    return join->kind != logical::JoinKind::Mark || logical::contains(needed, join->mark);
  }
  return true;
}

class Pruner {
 public:
  // `wanted` may hold columns of other nodes too.
  void prune(logical::NodePtr& node, const ColumnSet& wanted) {
    while (!drop_unneeded(*node, wanted)) logical::bypass(node);
    ColumnSet read = logical::columns_read_by(*node);
    if (logical::passes_columns(*node, 0)) read = logical::united(read, wanted);
    for (logical::NodePtr& input : std::views::reverse(node->inputs)) {
      prune(input, read);
      const auto* const join = node->as<logical::Join>();
      if (join != nullptr && join->is_dependent)
        read = logical::united(read, logical::free_columns(*input));
    }
    ColumnSet offered;
    logical::for_new_columns(std::as_const(*node),
                             [&](logical::ColumnId id, Type) { offered.push_back(id); });
    std::ranges::sort(offered);
    for (size_t input = 0; input < node->inputs.size(); ++input) {
      if (logical::passes_columns(*node, input))
        offered = logical::united(offered, node->inputs[input]->needed);
    }
    node->needed = logical::common(offered, wanted);
    if (const auto* const ref = node->as<logical::CteRef>()) {
      for (const logical::Computed& column : ref->columns)
        shared_[ref->cte.get()].push_back(column.expr);
    }
  }

  // After all that read it.
  void prune(logical::Cte& cte) { prune(cte.plan, logical::columns_in(shared_[&cte])); }

 private:
  std::unordered_map<const logical::Cte*, std::vector<ExprPtr>> shared_;
};

// One that only an unused one reads is unused too, and comes before it.
void drop_unused_subqueries(logical::Plan& plan) {
  for (bool dropped = !plan.subqueries.empty(); std::exchange(dropped, false);) {
    std::vector<bool> is_used(plan.subqueries.size());
    const std::function<void(const ExprPtr&)> note = [&](const ExprPtr& expr) {
      if (expr->op == Op::Input && expr->index >= logical::kFirstSubqueryValue)
        is_used[expr->index - logical::kFirstSubqueryValue] = true;
      for (const ExprPtr& arg : expr->args) note(arg);
    };
    logical::for_exprs(plan, [&](ExprPtr& expr) { note(expr); });
    for (size_t index = 0; index < is_used.size(); ++index) {
      if (!is_used[index] && !plan.subqueries[index].always_runs &&
          std::exchange(plan.subqueries[index].plan, nullptr))
        dropped = true;
    }
  }
}

}  // namespace

void prune_columns(Context& context) {
  logical::Plan& plan = context.plan;
  Pruner pruner;
  std::vector<ExprPtr> outputs;
  outputs.reserve(plan.outputs.size());
  for (const logical::Output& output : plan.outputs) outputs.push_back(output.expr);
  pruner.prune(plan.root, logical::columns_in(outputs));
  for (logical::Subquery& subquery : plan.subqueries) {
    if (subquery.plan) pruner.prune(subquery.plan, logical::columns_in(subquery.value));
  }
  const std::vector<logical::CtePtr> ctes = logical::ctes_of(plan);
  for (const logical::CtePtr& cte : std::views::reverse(ctes)) pruner.prune(*cte);
  drop_unused_subqueries(plan);
}

}  // namespace sluice::optimizer
