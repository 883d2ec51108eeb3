#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::NodePtr;

void make_anti(logical::Node& node, logical::ColumnIds& ids) {
  auto* const filter = node.as<logical::Filter>();
  auto* const join = filter != nullptr ? node.inputs[0]->as<logical::Join>() : nullptr;
  if (join == nullptr || join->kind != logical::JoinKind::Left) return;
  NodePtr& right = node.inputs[0]->inputs[1];
  const logical::ColumnSet columns = logical::columns_of(*right);
  const auto test = std::ranges::find_if(filter->conditions, [&](const ExprPtr& condition) {
    if (condition->op != Op::IsNull) return false;
    const Expr& column = *condition->args[0];
    const auto needs_value = [&](const ExprPtr& own) { return rejects_nulls(own, {column.index}); };
    return column.op == Op::Input && logical::contains(columns, column.index) &&
           std::ranges::any_of(join->conditions, needs_value);
  });
  if (test == filter->conditions.end()) return;
  filter->conditions.erase(test);
  join->kind = logical::JoinKind::Anti;
  // The right side gets new ids, and its old ones become NULLs.
  logical::Copy copy = logical::copy_of(*right, ids);
  right = std::move(copy.plan);
  copy.columns.apply(*node.inputs[0]);
  std::vector<logical::Computed> nulls;
  for (const logical::ColumnId id : columns)
    nulls.push_back({id, binding::null_of(copy.columns.find(id)->type)});
  node.inputs[0] = logical::make_project(std::move(node.inputs[0]), std::move(nulls));
}

}  // namespace

void left_to_anti(Context& context) {
  logical::for_nodes(context.plan, [&](logical::Node& node) { make_anti(node, context.plan.ids); });
}

}  // namespace sluice::optimizer
