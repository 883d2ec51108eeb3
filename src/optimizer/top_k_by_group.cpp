#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/copy.h"
#include "logical/idioms.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// A scan keeps this many of a group's best values at little cost.
constexpr i128 kMostRanks = 8;
// The best values of more would not fit a cache, and the window is then quicker by itself.
constexpr double kMostPartitions = 1 << 15;

// The greatest rank that the condition lets through, or 0.
u32 most_rank(const ExprPtr& condition, logical::ColumnId rank) {
  const Op op = condition->op;
  if (op != Op::Equal && op != Op::Less && op != Op::LessEqual) return 0;
  const Expr& column = *condition->args[0];
  const Expr& bound = *condition->args[1];
  if (column.op != Op::Input || column.index != rank || bound.op != Op::Constant) return 0;
  const i128 most = bound.values->integer(0) - (op == Op::Less ? 1 : 0);
  return most > 0 && most <= kMostRanks ? static_cast<u32>(most) : 0;
}

// Keeps the rows whose first sort key is among their partition's best, or is NULL.
void keep_best(logical::NodePtr& rows, const WindowCall& call, u32 ranks, logical::ColumnIds& ids) {
  const SortKey& key = call.order.front();
  logical::Copy copy = logical::share(rows, "the rows to rank", ids)();
  logical::Aggregate best;
  std::vector<ExprPtr> found;
  for (const ExprPtr& part : call.partition)
    found.push_back(
        best.keys.emplace_back(logical::Computed{ids.take(), copy.columns.in(part)}).input());
  const AggregateKind kind = ranks == 1 ? (key.descending ? AggregateKind::Max : AggregateKind::Min)
                             : key.descending ? AggregateKind::Greatest
                                              : AggregateKind::Least;
  best.aggregates.push_back({ids.take(),
                             {.kind = kind,
                              .type = key.expr->type,
                              .argument = copy.columns.in(key.expr),
                              .places = ranks}});
  found.push_back(make_input(best.aggregates.back().id, key.expr->type));
  std::vector<ExprPtr> own = call.partition;
  own.push_back(key.expr);
  const logical::Join join{.kind = logical::JoinKind::Mark,
                           .conditions = logical::not_distinct(own, found),
                           .mark = ids.take()};
  const ExprPtr stays =
      binding::connect(Op::Or, {make_input(join.mark, TypeId::Boolean),
                                binding::call(Op::IsNull, TypeId::Boolean, {key.expr})});
  logical::NodePtr groups = logical::make_node(std::move(best), std::move(copy.plan));
  rows =
      logical::make_filter(logical::make_node(join, std::move(rows), std::move(groups)), {stays});
}

void narrow_ranking(logical::Node& node, Context& context) {
  const auto* const filter = node.as<logical::Filter>();
  auto* const window = filter != nullptr ? node.inputs[0]->as<logical::Window>() : nullptr;
  if (window == nullptr || window->windows.size() != 1) return;
  const auto& [id, call] = window->windows.front();
  if (call.kind > WindowCall::Kind::Rank || call.order.empty()) return;
  const std::optional<ColumnStatistics> partitions = context.statistics.of_columns(call.partition);
  const bool groups =
      !call.order.front().nulls_first && (!partitions || partitions->distinct <= kMostPartitions);
  for (const ExprPtr& condition : filter->conditions) {
    const u32 ranks = most_rank(condition, id);
    if (ranks != 0 && groups)
      return keep_best(node.inputs[0]->inputs[0], call, ranks, context.plan.ids);
    window->wants_only_first |= ranks == 1;
  }
}

}  // namespace

void top_k_by_group(Context& context) {
  logical::for_nodes(context.plan, [&](logical::Node& node) { narrow_ranking(node, context); });
}

}  // namespace sluice::optimizer
