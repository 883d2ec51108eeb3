#include "exec/operators.h"

#include <utility>

#include "exec/device/chunks.h"
#include "exec/scan/select.h"
#include "logical/columns.h"
#include "logical/walk.h"

namespace sluice::exec {
namespace {

Task<bool> run_or_spill(const Call& call) {
  return call.execution.spills() ? call.execution.dispatcher.host().run_spilling(call)
                                 : run_operator(call);
}

Task<bool> produce_counted(Call call) {
  call.execution.count_rows(call.node, 0);
  const Consumer count = [&](Chunk chunk) -> Task<bool> {
    call.execution.count_rows(call.node, co_await count_live_rows(chunk, call.execution));
    co_return co_await call.consume(std::move(chunk));
  };
  const Call counted{call.node, call.demand, count, call.execution};
  co_return co_await run_or_spill(counted);
}

Task<bool> produce_as_is(const Call& call) {
  return call.execution.dispatcher.analyzes() ? produce_counted(call) : run_or_spill(call);
}

Task<bool> produce_on_host(Call call) {
  const Consumer read_back = [&](Chunk chunk) -> Task<bool> {
    if (device::holds(chunk))
      chunk = co_await select(std::move(chunk), {}, {}, call.node.needed, call.execution);
    if (chunk.rows == 0) co_return true;
    co_return co_await call.consume(std::move(chunk));
  };
  const Call reading{call.node, call.demand, read_back, call.execution};
  co_return co_await produce_as_is(reading);
}

}  // namespace

void Execution::restart(const logical::Node& root) {
  std::erase_if(shared_rows,
                [](const auto& each) { return std::ranges::any_of(each.second, device::holds); });
  logical::for_nodes(root, [this](const logical::Node& node) { notes_.erase(&node); });
}

bool Execution::reads_twice(const logical::Scan& scan) const {
  bool found = false;
  const auto look = [&](const logical::Node& node) {
    const auto* const other = node.as<logical::Scan>();
    if (other == nullptr || other->table != scan.table || other->first == scan.first) return;
    const auto is_shared = [&](size_t column) {
      return std::ranges::count(other->columns, column) != 0;
    };
    found |= 2 * std::ranges::count_if(scan.columns, is_shared) > std::ssize(scan.columns);
  };
  for (const logical::CtePtr& cte : logical::ctes_of(plan_))
    logical::for_nodes(std::as_const(*cte->plan), look);
  for (const logical::Subquery& subquery : plan_.subqueries) {
    if (subquery.plan) logical::for_nodes(std::as_const(*subquery.plan), look);
  }
  logical::for_nodes(std::as_const(*plan_.root), look);
  return found;
}

Execution::Room::Room(Execution& execution, const logical::Node& reader, u64 weight)
    : execution_(execution) {
  execution.rooms_.emplace_back(&reader, weight);
}

bool Execution::start_to_spill(const logical::Node& root) {
  if (spills_ || dispatcher.host().run_spilling == nullptr) return false;
  dispatcher.device_plan().leave("its rows do not fit in memory");
  restart(root);
  tables.unload_files();
  return spills_ = true;
}

void Execution::require_room(const logical::Node& input, u64 weight) const {
  for (const auto& [reader, room] : rooms_) {
    if (weight > room && std::ranges::count(reader->inputs, &input, &logical::NodePtr::get) != 0)
      throw OverMemoryLimit("an operator has outgrown its share of the memory limit");
  }
}

size_t Execution::number_of(const logical::Node* source) {
  std::optional<size_t>& number = notes_[source].pipeline;
  if (!number) number = dispatcher.new_pipeline();
  return *number;
}

const logical::Describer& Execution::describer() {
  return describer_ ? *describer_ : describer_.emplace(plan_);
}

void Execution::count_rows(const logical::Node& node, u64 rows) {
  if (dispatcher.analyzes()) notes_[&node].rows = notes_[&node].rows.value_or(0) + rows;
}

void Execution::note_method(const logical::Node& node, std::string_view method) {
  if (dispatcher.explains()) notes_[&node].method = method;
}

Execution::Notes Execution::notes_on(const logical::Node& node) const {
  const auto found = notes_.find(&node);
  return found == notes_.end() ? Notes{} : found->second;
}

Task<bool> run_operator(const Call& call) {
  const logical::Overloaded by_kind{
      [&](const logical::Scan&) { return run_scan(call); },
      [&](const logical::Filter&) {
        if (call.input().is<logical::Scan>()) return run_scan(call);
        return call.input().is<logical::Aggregate>() ? run_aggregate(call) : run_filter(call);
      },
      [&](const logical::Project&) { return run_project(call); },
      [&](const logical::Join&) { return run_join(call); },
      [&](const logical::Aggregate&) { return run_aggregate(call); },
      [&](const logical::Window&) { return run_window(call); },
      [&](const logical::Unnest&) { return run_unnest(call); },
      [&](const logical::Sort&) { return run_sort(call); },
      [&](const logical::Limit&) { return run_limit(call); },
      [&](const logical::UnionAll&) { return run_union(call); },
      [&](const logical::Recursion&) { return run_recursion(call); },
      [&](const logical::WorkingTable&) { return run_working_table(call); },
      [&](const logical::CteRef&) { return run_cte(call); }};
  return std::visit(by_kind, call.node.op);
}

Task<bool> produce(const logical::Node& node, const Demand& demand, const Consumer& consume,
                   Execution& execution) {
  const Call call{node, demand, consume, execution};
  return execution.uses_device() && !demand.takes_device ? produce_on_host(call)
                                                         : produce_as_is(call);
}

Task<Chunk> collect(const logical::Node& node, Demand demand, Execution& execution) {
  demand.at_once = true;
  std::vector<Chunk> chunks;
  u64 weight = 0;
  const Consumer keep = [&](Chunk chunk) -> Task<bool> {
    if (chunks.empty() && chunk.is_last && !execution.spills()) {
      chunk.keep(node.needed);
    } else {
      chunk = co_await live_rows(std::move(chunk), node.needed, execution);
      if (chunk.origin.streamed) chunk = co_await detach(std::move(chunk), execution.workers);
    }
    if (execution.spills()) execution.require_room(node, weight += weight_of(chunk));
    if (chunk.rows != 0) chunks.push_back(std::move(chunk));
    co_return true;
  };
  co_await produce(node, demand, keep, execution);
  if (chunks.empty()) co_return empty_chunk(node, execution.workers);
  co_return co_await concatenate(std::move(chunks), execution.workers);
}

Task<bool> Call::emit(Chunk chunk) const {
  if (chunk.rows == 0) co_return true;
  chunk.origin = {.node = &node, .streamed = chunk.origin.streamed};
  co_return co_await consume(std::move(chunk));
}

std::vector<KeyTest> hints_through(std::span<const KeyTest> hints,
                                   std::span<const logical::Computed> columns) {
  std::vector<KeyTest> below;
  for (KeyTest hint : hints) {
    const auto column = std::ranges::find(columns, hint.column, &logical::Computed::id);
    if (column == columns.end()) continue;
    const ExprPtr source = logical::without_widening(column->expr);
    hint.column = source->index;
    if (source->op == Op::Input) below.push_back(std::move(hint));
  }
  return below;
}

}  // namespace sluice::exec
