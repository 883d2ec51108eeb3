#include "exec/spill/spill.h"

#include "exec/spill/external_sort.h"
#include "exec/spill/partitioned.h"
#include "exec/spill/partitioning.h"
#include "exec/spill/spilled_rows.h"
#include "logical/columns.h"

namespace sluice::exec::spill {
namespace {

// The operators around it need theirs, and so do the scans.
u64 room_now(const Workers& workers) {
  const MemoryBudget& budget = workers.budget();
  return (budget.limit() - std::min(budget.used(), budget.limit())) / 4;
}

bool has_unlike_windows(const logical::Node& node) {
  const auto* const window = node.as<logical::Window>();
  return window != nullptr && window->windows.size() > 1 && partition_keys(node).empty();
}

// As behind `random()`.
bool only_numbers_rows(const logical::Node& node) {
  const auto* const window = node.as<logical::Window>();
  if (window == nullptr || window->windows.size() != 1) return false;
  const WindowCall& call = window->windows[0].call;
  return call.kind == WindowCall::Kind::RowNumber && call.partition.empty() && call.order.empty();
}

Task<bool> run_numbering(Call call, u64 room) {
  u64 next = 1;
  const Consumer number = [&](Chunk chunk) -> Task<bool> {
    co_await number_rows(chunk, call.node.as<logical::Window>()->windows[0].id, next,
                         call.workers());
    chunk.keep(call.node.needed);
    chunk.is_last = false;
    co_return co_await call.emit(std::move(chunk));
  };
  const Demand all;
  co_return co_await produce_evenly(call.input(), all, room / 4, number, call.execution);
}

Task<bool> run_in_place_of(Call call, logical::Node& other) {
  other.needed = call.node.needed;
  const Consumer emit = [&](Chunk chunk) { return call.emit(std::move(chunk)); };
  const Demand all;
  co_return co_await produce(other, all, emit, call.execution);
}

// Windows that have no key in common run one after another.
Task<bool> run_windows_in_turn(Call call) {
  const StandIn input = StandIn::of(call.input(), call.execution);
  logical::NodePtr top = input.make_node();
  for (const logical::Windowed& window : call.node.as<logical::Window>()->windows) {
    ColumnSet needed = logical::united(top->needed, {window.id});
    top = logical::make_node(logical::Window{{window}}, std::move(top));
    top->needed = std::move(needed);
  }
  co_return co_await run_in_place_of(call, *top);
}

bool has_one_distinct_argument(const logical::Node& node) {
  const auto* const grouping = node.without_having().as<logical::Aggregate>();
  if (grouping == nullptr || grouping->aggregates.empty()) return false;
  return std::ranges::all_of(grouping->aggregates, [&](const logical::Aggregated& column) {
    return column.call.distinct && !column.call.filter &&
           same_expr(column.call.argument, grouping->aggregates[0].call.argument);
  });
}

// Few groups may have many DISTINCT values, so a first grouping is by those too.
Task<bool> run_distinct_first(Call call) {
  const logical::Node& keyed = call.node.without_having();
  logical::Aggregate outer = *keyed.as<logical::Aggregate>();
  logical::Aggregate inner;
  ColumnSet needed;
  const auto as_key = [&](const ExprPtr& expr) {
    needed.push_back(call.execution.new_column());
    return inner.keys.emplace_back(logical::Computed{needed.back(), expr}).input();
  };
  for (logical::Computed& key : outer.keys) key.expr = as_key(key.expr);
  const ExprPtr value = as_key(outer.aggregates[0].call.argument);
  for (logical::Aggregated& column : outer.aggregates) {
    column.call.argument = value;
    column.call.distinct = false;
  }
  const StandIn input = StandIn::of(*keyed.inputs[0], call.execution);
  logical::NodePtr top = logical::make_node(std::move(inner), input.make_node());
  top->needed = std::move(needed);
  top = logical::make_node(std::move(outer), std::move(top));
  top->needed = keyed.needed;
  if (&keyed != &call.node) top = logical::make_node(call.node.op, std::move(top));
  co_return co_await run_in_place_of(call, *top);
}

Task<bool> run_from_disk(const Call& call, u64 room) {
  call.execution.note_method(call.node, "spilled to disk");
  if (const auto* const sort = call.node.as<logical::Sort>())
    return sort_externally(call, call.input(), sort->keys, room);
  if (has_one_distinct_argument(call.node)) return run_distinct_first(call);
  return has_unlike_windows(call.node) ? run_windows_in_turn(call) : run_partitioned(call, room);
}

Task<bool> run_or_spill(Call call, u64 room) {
  if (const std::optional<bool> wants_more = co_await try_in_memory(call, room))
    co_return *wants_more;
  co_return co_await run_from_disk(call, room);
}

}  // namespace

Task<bool> run(const Call& call) {
  const u64 room = room_now(call.workers());
  if (only_numbers_rows(call.node)) return run_numbering(call, room);
  const bool can_spill = call.node.is<logical::Sort>() || has_unlike_windows(call.node) ||
                         has_one_distinct_argument(call.node) ||
                         !partition_keys(call.node.without_having()).empty();
  return can_spill ? run_or_spill(call, room) : run_operator(call);
}

}  // namespace sluice::exec::spill
