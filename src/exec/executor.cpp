#include "exec/executor.h"

#include "base/error.h"
#include "exec/aggregate/aggregate.h"
#include "exec/list_rows.h"
#include "exec/plan_tree.h"
#include "exec/scan/select.h"
#include "exec/subquery_values.h"
#include "logical/columns.h"

namespace sluice::exec {
namespace {

// Groups that go straight to a result are never encoded.
Task<std::vector<Batch>> groups_to_batches(const logical::Node& top, std::vector<ExprPtr> exprs,
                                           Execution& execution) {
  const SortedSlice slice = SortedSlice::at(top);
  const GroupQuery query = slice.groups();
  query.to_positions(exprs);
  std::vector<Batch> pieces = co_await group_rows(query, execution);
  if (execution.dispatcher.only_explains()) co_return std::vector<Batch>();
  if (!query.wanted) execution.count_rows(*slice.rows, rows_in(pieces));
  if (slice.rows == &top) {
    co_await evaluate_in_place(pieces, exprs, execution.workers);
    co_return pieces;
  }
  RowList rows(co_await concatenate_batches(std::move(pieces), execution.workers));
  co_await query.sort(rows, execution.workers);
  if (slice.limit != nullptr) rows.slice(slice.limit->offset, std::nullopt);
  execution.count_rows(top, rows.size());
  co_return co_await evaluate_to_batches(rows, exprs, execution.workers);
}

Vector value_of(const logical::Subquery& subquery, std::span<const Batch> batches) {
  const u64 rows = rows_in(batches);
  if (!subquery.value) return Vector::of_integer(TypeId::Boolean, rows == 0 ? 0 : 1);
  if (rows > 1) fail_as_several_rows();
  return rows == 0 ? Vector::nulls(subquery.value->type, 1) : batches.front().columns.front();
}

// Runs the tree again with its relations on the host, if the device cannot finish it, and again
// with temporary files, if memory cannot hold them.
template <typename Rows>
Task<Rows> run_tree(const logical::Node& root, const std::function<Task<Rows>()>& run,
                    Execution& execution, bool may_spill = true) {
  Dispatcher& dispatcher = execution.dispatcher;
  const size_t stages = dispatcher.stages();
  while (true) {
    try {
      co_return co_await run();
    } catch (const OverMemoryLimit&) {
      if (!may_spill || !execution.start_to_spill(root)) throw;
    } catch (...) {
      if (!execution.uses_device()) throw;
      dispatcher.device_plan().recover();
      execution.restart(root);
    }
    dispatcher.forget_stages_from(stages);
  }
}

// A table's own columns are stored as they are. Others may have codes that no row uses.
Task<std::vector<Segment>> to_store(Chunk chunk, std::vector<ExprPtr> exprs, Execution& execution) {
  const auto is_own_column = [&](const ExprPtr& expr) {
    return expr->op == Op::Input && !chunk.column(expr->index).key &&
           !chunk.column(expr->index).rows;
  };
  if (chunk.origin.table != nullptr && !chunk.is_filtered() &&
      std::ranges::all_of(exprs, is_own_column)) {
    std::vector<Segment> copy(1, Segment{.rows = chunk.rows});
    for (const ExprPtr& expr : exprs) copy[0].columns.push_back(chunk.column(expr->index).column);
    execution.dispatcher.begin_scan({execution.number_of(chunk.origin.node)});
    execution.dispatcher.record_copy(chunk.rows);
    co_return copy;
  }
  const ColumnSet read = logical::columns_in(exprs);
  chunk = co_await select(std::move(chunk), {}, {}, read, execution);
  const RowList rows = list_rows(chunk, exprs);
  co_return co_await evaluate_to_segments(rows, exprs, execution.workers);
}

}  // namespace

SortedSlice SortedSlice::at(const logical::Node& top) {
  SortedSlice slice{.limit = top.as<logical::Limit>(), .rows = &top};
  if (slice.limit != nullptr) slice.rows = top.inputs.front().get();
  if (const auto* const sort = slice.rows->as<logical::Sort>()) {
    slice.order = sort->keys;
    slice.rows = slice.rows->inputs.front().get();
  }
  return slice;
}

Task<std::vector<Batch>> node_to_batches(const logical::Node& node, std::vector<ExprPtr> exprs,
                                         Execution& execution) {
  if (SortedSlice::at(node).is_of_groups() && !execution.spills())
    co_return co_await groups_to_batches(node, std::move(exprs), execution);
  std::vector<Batch> batches;
  const Consumer decode = [&](Chunk chunk) -> Task<bool> {
    chunk = co_await select(std::move(chunk), {}, {}, node.needed, execution);
    if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), execution.workers);
    std::vector<ExprPtr> own = exprs;
    const RowList rows = list_rows(chunk, own);
    std::vector<Batch> more = co_await evaluate_to_batches(rows, own, execution.workers);
    std::ranges::move(more, std::back_inserter(batches));
    co_return true;
  };
  const Demand all;
  co_await produce(node, all, decode, execution);
  co_return batches;
}

Task<std::vector<Batch>> tree_to_batches(const logical::Node& root, std::vector<ExprPtr> exprs,
                                         Execution& execution, bool may_spill) {
  const std::function run = [&] { return node_to_batches(root, exprs, execution); };
  co_return co_await run_tree(root, run, execution, may_spill);
}

Task<Done> run_subqueries(logical::Plan& plan, Execution& execution) {
  if (!execution.dispatcher.only_explains())
    execution.dispatcher.device_plan().begin(plan, execution.workers);
  SubqueryValues values(!execution.dispatcher.only_explains());
  for (logical::Subquery& subquery : plan.subqueries) {
    std::vector<Batch> batches;
    if (subquery.plan) {
      values.apply(*subquery.plan);
      values.apply(subquery.value);
      const std::vector<ExprPtr> only(subquery.value ? 1 : 0, subquery.value);
      batches = co_await tree_to_batches(*subquery.plan, only, execution);
    }
    values.add(value_of(subquery, batches));
  }
  values.apply(*plan.root);
  for (logical::Output& output : plan.outputs) values.apply(output.expr);
  execution.dispatcher.begin_main_query();
  co_return Done{};
}

Task<io::Rows> plan_to_rows(logical::Plan& plan, Execution& execution) {
  // The tree shows each subquery by its name, so it is written before they have values.
  std::optional<PlanTree> tree;
  if (execution.dispatcher.explains()) tree.emplace(plan, execution.describer());
  co_await run_subqueries(plan, execution);
  std::vector<Batch> batches =
      co_await tree_to_batches(*plan.root, exprs_of(plan.outputs), execution);
  execution.dispatcher.device_plan().end();
  if (tree) execution.dispatcher.record_plan(tree->text(execution));
  co_return io::Rows{plan.schema(), std::move(batches)};
}

Task<physical::Merger> plan_to_partial_groups(logical::Plan& plan, Execution& execution) {
  co_await run_subqueries(plan, execution);
  const std::function run = [&] {
    return partial_groups(SortedSlice::at(*plan.root).groups(), execution);
  };
  physical::Merger groups = co_await run_tree(*plan.root, run, execution, false);
  execution.dispatcher.device_plan().end();
  co_return groups;
}

Task<std::vector<Segment>> plan_to_segments(logical::Plan& plan, Execution& execution) {
  co_await run_subqueries(plan, execution);
  const std::vector<ExprPtr> exprs = exprs_of(plan.outputs);
  std::vector<Segment> segments;
  const Consumer store = [&](Chunk chunk) -> Task<bool> {
    std::vector<Segment> more = co_await to_store(std::move(chunk), exprs, execution);
    std::ranges::move(more, std::back_inserter(segments));
    co_return true;
  };
  const auto is_input = [](const ExprPtr& expr) { return expr->op == Op::Input; };
  const Demand all{.at_once = std::ranges::all_of(exprs, is_input)};
  const std::function run = [&] {
    segments.clear();
    return produce(*plan.root, all, store, execution);
  };
  co_await run_tree(*plan.root, run, execution);
  execution.dispatcher.device_plan().end();
  co_return concatenate_segments(std::move(segments), execution.workers);
}

}  // namespace sluice::exec
