#include "logical/copy.h"
#include "logical/idioms.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// Without an order, every row of a partition is a peer of the current one.
bool reads_whole_partition(const WindowCall& call) {
  const auto reaches_end = [&](const FrameEdge& edge) {
    return !edge.bound &&
           (!edge.steps || (edge.steps == 0 && !call.steps_by_rows && call.order.empty()));
  };
  return call.kind == WindowCall::Kind::Aggregate && !call.call.is_arg_extreme() &&
         call.exclusion == Exclusion::None && reaches_end(call.start) && reaches_end(call.end);
}

bool same_partition(const logical::Windowed& a, const logical::Windowed& b) {
  return std::ranges::equal(a.call.partition, b.call.partition, same_expr);
}

// A join on several keys, with about a group for each row, takes longer than a sort.
bool has_many_partitions(const WindowCall& call, Statistics& statistics) {
  constexpr double kFewPartitions = 1 << 16;
  if (call.partition.size() < 2) return false;
  const std::optional<ColumnStatistics> keys = statistics.of_columns(call.partition);
  return keys && keys->distinct > std::max(kFewPartitions, keys->rows / 4);
}

void replace_windows(logical::NodePtr& node, Context& context) {
  logical::ColumnIds& ids = context.plan.ids;
  for (logical::NodePtr& input : node->inputs) replace_windows(input, context);
  auto* const window = node->as<logical::Window>();
  if (window == nullptr) return;
  std::vector<logical::Windowed> whole;
  std::erase_if(window->windows, [&](const logical::Windowed& column) {
    const bool moves =
        reads_whole_partition(column.call) && !has_many_partitions(column.call, context.statistics);
    if (moves) whole.push_back(column);
    return moves;
  });
  if (whole.empty()) return;
  const std::function<logical::Copy()> read =
      logical::share(node->inputs[0], "the rows of a window", ids);
  if (window->windows.empty()) logical::bypass(node);
  while (!whole.empty()) {
    const logical::Windowed first = whole.front();
    logical::Aggregate groups;
    std::vector<ExprPtr> keys;
    for (const ExprPtr& key : first.call.partition)
      keys.push_back(groups.keys.emplace_back(logical::Computed{ids.take(), key}).input());
    std::erase_if(whole, [&](const logical::Windowed& column) {
      if (same_partition(column, first)) groups.aggregates.push_back({column.id, column.call.call});
      return same_partition(column, first);
    });
    logical::Copy rows = read();
    logical::NodePtr totals = logical::make_node(std::move(groups), std::move(rows.plan));
    rows.columns.apply(*totals);
    const logical::Join join{logical::JoinKind::Single,
                             logical::not_distinct(first.call.partition, keys)};
    node = logical::make_node(join, std::move(node), std::move(totals));
  }
}

}  // namespace

void window_to_grouping(Context& context) {
  logical::for_trees(context.plan, [&](logical::NodePtr& root) { replace_windows(root, context); });
}

}  // namespace sluice::optimizer
