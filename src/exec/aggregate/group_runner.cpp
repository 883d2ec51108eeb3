#include "exec/aggregate/group_runner.h"

#include "cpu/cpu.h"
#include "exec/aggregate/sorted_quantiles.h"
#include "physical/merge/final_groups.h"
#include "physical/merge/quantile_buckets.h"
#include "physical/merge/quantile_search.h"
#include "physical/top_n_pruning.h"

namespace sluice::exec {
namespace {

template <typename Item>
std::vector<Item> flattened(std::vector<std::vector<Item>> lists) {
  std::vector<Item> items;
  for (std::vector<Item>& list : lists) std::ranges::move(list, std::back_inserter(items));
  return items;
}

Task<physical::GroupProgram> by_buckets(const physical::GroupProgram& by_value, u64 buckets,
                                        double fraction, Workers& workers) {
  if (physical::has_stored_values(by_value))
    co_return physical::by_stored_buckets(by_value, buckets, workers);
  const physical::GroupProgram sampling = physical::sample_of(by_value);
  const physical::GroupParts sample = co_await cpu::run(sampling, workers);
  co_return physical::by_computed_buckets(by_value, buckets, fraction, sample.whole());
}

}  // namespace

GroupRunner::GroupRunner(const GroupQuery& query, Goal goal, Dispatcher& dispatcher,
                         Workers& workers)
    : query_(query),
      dispatcher_(dispatcher),
      workers_(workers),
      grouping_(query.grouping),
      merger_(grouping_, goal == Goal::Rows) {}

Task<std::optional<u32>> GroupRunner::add(std::span<physical::Pass> passes, bool is_only_segment) {
  if (is_only_segment && passes.size() == 1 && physical::gives_final_groups(grouping_, passes[0]))
    co_return co_await finish_at_once(passes[0]);
  for (size_t index = 0; index < passes.size(); ++index) {
    std::vector<physical::Groups> slices;
    const auto failed_row = co_await find_groups(passes[index], index, is_only_segment, slices);
    if (failed_row) co_return failed_row;
    co_await merger_.add(passes[index], std::move(slices), workers_);
  }
  co_return std::nullopt;
}

Task<std::optional<u32>> GroupRunner::finish_at_once(physical::Pass& pass) {
  const std::optional<u64> wanted = query_.wanted;
  if (wanted && !query_.having && !query_.order.empty())
    pass.program.top_n = physical::plan_top_n_pruning(grouping_, pass, query_.order, *wanted);
  physical::TopNPruner top_n(pass.program);
  std::vector<std::vector<Batch>> pieces;
  GroupReceiver receiver;
  receiver.expect = [&](size_t parts) { pieces.resize(parts); };
  receiver.take = [&](size_t part, physical::Groups slice) {
    found_at_once_ += slice.count;
    if (pass.program.top_n) slice = top_n.candidates(slice);
    if (slice.count == 0) return;
    pieces[part].push_back(
        query_.candidates_among(physical::finish_groups(grouping_, pass, slice)));
  };
  const std::optional<u32> failed_row = co_await dispatcher_.run(pass.program, 0, receiver);
  finished_ = flattened(std::move(pieces));
  co_return failed_row;
}

Task<std::optional<u32>> GroupRunner::collect(const physical::GroupProgram& program, size_t pass,
                                              std::vector<physical::Groups>& slices) {
  std::vector<std::vector<physical::Groups>> by_part;
  GroupReceiver receiver;
  receiver.expect = [&](size_t parts) { by_part.resize(parts); };
  receiver.take = [&](size_t part, physical::Groups slice) {
    by_part[part].push_back(std::move(slice));
  };
  const std::optional<u32> failed_row = co_await dispatcher_.run(program, pass, receiver);
  slices = flattened(std::move(by_part));
  co_return failed_row;
}

std::optional<double> GroupRunner::quantile_of(const physical::Pass& pass) const {
  if (pass.aggregates.size() != 1) return std::nullopt;
  const AggregateCall& aggregate = grouping_.aggregates[pass.aggregates[0].aggregate];
  if (aggregate.kind != AggregateKind::Quantile || aggregate.distinct) return std::nullopt;
  return aggregate.fraction;
}

bool GroupRunner::wants_plain_columns(std::span<const physical::Pass> passes) const {
  return std::ranges::any_of(passes, [&](const physical::Pass& pass) {
    return quantile_of(pass) && physical::has_many_values(pass.program) &&
           !suits_sorting(pass.program) && !physical::QuantileSearch::buckets_for(pass);
  });
}

Task<std::optional<u32>> GroupRunner::find_groups(const physical::Pass& pass, size_t index,
                                                  bool is_only_segment,
                                                  std::vector<physical::Groups>& slices) {
  const std::optional<double> fraction = is_only_segment ? quantile_of(pass) : std::nullopt;
  const auto buckets = fraction ? physical::QuantileSearch::buckets_for(pass) : std::nullopt;
  if (fraction && !buckets && !dispatcher_.forces_gpu() && suits_sorting(pass.program)) {
    dispatcher_.record_sort(pass.program.scan.rows);
    if (!dispatcher_.only_explains())
      slices = co_await sort_for_quantiles(pass.program, *fraction, workers_);
    co_return std::nullopt;
  }
  if (!fraction || !buckets) co_return co_await collect(pass.program, index, slices);

  physical::GroupProgram counting =
      co_await by_buckets(pass.program, *buckets, *fraction, workers_);
  physical::QuantileSearch search(pass.program, *fraction, std::move(counting));
  GroupReceiver counter;
  counter.expect = [](size_t) {};
  counter.take = [&](size_t, const physical::Groups& slice) { search.add_counts(slice); };
  const std::optional<u32> failed_row = co_await dispatcher_.run(search.counting(), index, counter);
  if (failed_row) co_return failed_row;
  const physical::GroupProgram picking = search.picking();
  std::vector<physical::Groups> picked;
  // These are the same rows, so none fails.
  co_await collect(picking, index + grouping_.aggregates.size() + 1, picked);
  slices.push_back(co_await search.stand_ins(std::move(picked), workers_));
  co_return std::nullopt;
}

Task<std::vector<Batch>> GroupRunner::take_rows() {
  if (!finished_.empty()) co_return std::move(finished_);
  std::vector<physical::Merger> shards = std::move(merger_).take_shards();
  std::vector<Batch> pieces(shards.size());
  const Workers::Body finish = [&](size_t shard, unsigned) {
    physical::Merger merger = std::move(shards[shard]);
    pieces[shard] = query_.candidates_among(std::move(merger).finish());
  };
  co_await workers_.run(shards.size(), finish);
  co_return pieces;
}

physical::Merger GroupRunner::take_partial_groups() {
  return std::move(std::move(merger_).take_shards().front());
}

}  // namespace sluice::exec
