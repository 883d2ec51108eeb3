#include "engine/group_runner.h"

#include "engine/arrange.h"
#include "plan/final_groups.h"
#include "plan/leaders.h"
#include "plan/quantile_search.h"

namespace sluice::engine {
namespace {

template <typename Item>
std::vector<Item> flattened(std::vector<std::vector<Item>> lists) {
  std::vector<Item> items;
  for (std::vector<Item>& list : lists) std::ranges::move(list, std::back_inserter(items));
  return items;
}

}  // namespace

GroupRunner::GroupRunner(const sql::Query& query, Goal goal, Dispatcher& dispatcher,
                         Workers& workers)
    : query_(query),
      goal_(goal),
      dispatcher_(dispatcher),
      workers_(workers),
      grouping_(plan::grouping_of(query)),
      merger_(grouping_, goal == Goal::Rows) {}

Task<std::optional<u32>> GroupRunner::add(std::span<plan::Pass> passes, bool is_only_segment) {
  if (is_only_segment && passes.size() == 1 && plan::gives_final_groups(grouping_, passes[0]))
    co_return co_await finish_at_once(passes[0]);
  for (size_t index = 0; index < passes.size(); ++index) {
    std::vector<plan::Groups> slices;
    const auto failed_row = co_await find_groups(passes[index], index, is_only_segment, slices);
    if (failed_row) co_return failed_row;
    co_await merger_.add(passes[index], std::move(slices), workers_);
  }
  co_return std::nullopt;
}

Task<std::optional<u32>> GroupRunner::finish_at_once(plan::Pass& pass) {
  const std::optional<u64> wanted = rows_wanted(query_);
  if (wanted && !query_.having)
    pass.program.leaders = plan::plan_leaders(grouping_, pass, total_order(query_), *wanted);
  plan::LeaderFilter leaders(pass.program);
  std::vector<std::vector<Batch>> pieces;
  GroupReceiver receiver;
  receiver.expect = [&](size_t parts) { pieces.resize(parts); };
  receiver.take = [&](size_t part, plan::Groups slice) {
    if (pass.program.leaders) slice = leaders.candidates(slice);
    if (slice.count == 0) return;
    pieces[part].push_back(candidates_among(plan::finish_groups(grouping_, pass, slice), query_));
  };
  const std::optional<u32> failed_row = co_await dispatcher_.run(pass.program, 0, receiver);
  finished_ = flattened(std::move(pieces));
  co_return failed_row;
}

Task<std::optional<u32>> GroupRunner::collect(const plan::GroupProgram& program, size_t pass,
                                              std::vector<plan::Groups>& slices) {
  std::vector<std::vector<plan::Groups>> by_part;
  GroupReceiver receiver;
  receiver.expect = [&](size_t parts) { by_part.resize(parts); };
  receiver.take = [&](size_t part, plan::Groups slice) {
    by_part[part].push_back(std::move(slice));
  };
  const std::optional<u32> failed_row = co_await dispatcher_.run(program, pass, receiver);
  slices = flattened(std::move(by_part));
  co_return failed_row;
}

Task<std::optional<u32>> GroupRunner::find_groups(const plan::Pass& pass, size_t index,
                                                  bool is_only_segment,
                                                  std::vector<plan::Groups>& slices) {
  std::unique_ptr<plan::QuantileSearch> search;
  if (is_only_segment && pass.aggregates.size() == 1) {
    const sql::Aggregate& aggregate = grouping_.aggregates[pass.aggregates[0].aggregate];
    if (aggregate.kind == sql::AggregateKind::Quantile && !aggregate.distinct)
      search = plan::QuantileSearch::plan(pass, aggregate.fraction, workers_);
  }
  if (!search) co_return co_await collect(pass.program, index, slices);

  GroupReceiver counter;
  counter.expect = [](size_t) {};
  counter.take = [&](size_t, const plan::Groups& slice) { search->add_counts(slice); };
  const std::optional<u32> failed_row =
      co_await dispatcher_.run(search->counting(), index, counter);
  if (failed_row) co_return failed_row;
  const plan::GroupProgram picking = search->picking();
  std::vector<plan::Groups> picked;
  // These are the same rows, so none fails.
  co_await collect(picking, index + grouping_.aggregates.size() + 1, picked);
  slices.push_back(co_await search->stand_ins(std::move(picked), workers_));
  co_return std::nullopt;
}

Task<std::vector<Batch>> GroupRunner::take_rows() {
  if (!finished_.empty()) co_return std::move(finished_);
  std::vector<plan::Merger> shards = std::move(merger_).take_shards();
  std::vector<Batch> pieces(shards.size());
  const Workers::Body finish = [&](size_t shard, unsigned) {
    plan::Merger merger = std::move(shards[shard]);
    pieces[shard] = candidates_among(std::move(merger).finish(), query_);
  };
  co_await workers_.run(shards.size(), finish);
  co_return pieces;
}

plan::Merger GroupRunner::take_partial_groups() {
  return std::move(std::move(merger_).take_shards().front());
}

}  // namespace sluice::engine
