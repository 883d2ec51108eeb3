#include "route/gpu_cost.h"

#include <algorithm>
#include <cmath>

namespace sluice::route {
namespace {

using Kind = gpu::GroupStrategy::Kind;

// To write a kernel's text and find it in the cache.
constexpr double kPrepareMs = 0.022;
// A workgroup takes a whole row group, so fewer than this leave part of a device idle.
constexpr double kRowGroupsToFill = 128;
// Above this share a key would repay a slot in workgroup memory, on any device.
constexpr double kHotShare = 1.0 / 4096;
// Reading a larger result takes a second round trip.
constexpr double kFirstReadBytes = 96 << 10;

// From this many, threads share the groups that come back.
constexpr double kSharedWords = 32 << 10;

double live_share(const Workload& work) { return work.live_rows / std::max(work.rows, 1.0); }

// The time of a row in one scan, where loads and `atomics_ns` overlap.
double scan_ns(const Workload& work, double atomics_ns, const gpu::Limits& limits,
               const GpuRates& rates) {
  const double operators = work.filter.operators + work.payload.operators;
  const double steps =
      work.filter.lookups + work.payload.lookups + (operators * (limits.f64 ? 3 : 12));
  return std::max(work.bytes() * rates.read_ns,
                  atomics_ns + ((0.5 + steps) * rates.local_atomic_ns));
}

// A workgroup's threads share a run of one key, a few neighbouring rows at a time. Each sends its
// first row alone, and the others together.
double rows_per_update(const gpu::GroupStrategy& strategy, double run_length) {
  constexpr double kNeighbours = 8;
  if (!strategy.combines_runs()) return 1;
  const double own_rows =
      std::max(std::min(run_length, kNeighbours), run_length / strategy.threads);
  return std::max(1.0, own_rows / 2);
}

double grouping_ns(const gpu::GroupStrategy& strategy, const Workload& work,
                   const gpu::Limits& limits, const GpuRates& rates) {
  const physical::Estimate& estimate = work.estimate;
  const double gathered = rows_per_update(strategy, estimate.run_length);
  const double updates = live_share(work) / gathered;
  const double local = updates * work.words * rates.local_atomic_ns;
  const double global =
      updates * (work.words + (strategy.packing ? 2 : 0)) * rates.global_atomic_ns;
  switch (strategy.kind) {
    case Kind::Registers: return scan_ns(work, 0, limits, rates);
    case Kind::LaneCopies: return scan_ns(work, local / 3, limits, rates);
    case Kind::PrivateTable: return scan_ns(work, local, limits, rates);
    case Kind::SplitTable:
      return strategy.scans() * scan_ns(work, local / strategy.scans(), limits, rates);
    case Kind::HotKeyCache: {
      // A subgroup waits for any lane that misses, so a hot key saves less time than it does
      // misses.
      const double cold = std::sqrt(1 - std::min(estimate.hottest_share, 0.9));
      const double own_rows = static_cast<double>(strategy.row_groups_each) * kRowGroupRows;
      const double keys_met = std::min(estimate.groups, own_rows / estimate.run_length);
      const double misses = cold * std::max(0.0, 1 - (strategy.local_slots / keys_met));
      const double searches = 4 * updates * rates.local_atomic_ns;
      // What a workgroup has cached still goes to the global table once.
      const double flushes = std::min<double>(strategy.local_slots, keys_met) / own_rows * gathered;
      return scan_ns(work, local, limits, rates) + searches + ((misses + flushes) * global);
    }
    default: {
      // Few groups share few cache lines, and so contend even if none is hot.
      const double crowding =
          std::max(estimate.hottest_share, std::min(0.25, 100 / estimate.groups));
      return scan_ns(work, 0, limits, rates) +
             std::max(global, updates * crowding * rates.hot_atomic_ns);
    }
  }
}

// The rows whose time a scan takes.
double rows_waited_for(const Workload& work) {
  return std::max(work.rows, kRowGroupsToFill * std::min<double>(work.rows, kRowGroupRows));
}

double read_back_ms(double bytes, const GpuRates& rates) {
  return (bytes * rates.read_back_ns / 1e6) +
         (bytes > kFirstReadBytes ? rates.round_trip_us / 1e3 : 0);
}

}  // namespace

double least_gpu_ms(const GpuRates& rates) { return kPrepareMs + (rates.round_trip_us / 1e3); }

std::vector<GpuPlan> plan_gpu(const physical::GroupProgram& program, const Workload& work,
                              const gpu::Limits& limits, const Rates& rates) {
  // Statistics describe the whole table, and a filter can make any key hot.
  const bool may_be_hot = work.filtered || work.estimate.hottest_share >= kHotShare;
  std::vector<GpuPlan> plans;
  plans.reserve(3);
  for (gpu::GroupStrategy& strategy : gpu::strategies_for(program, work.estimate, limits)) {
    const double groups_out =
        program.top_n ? std::min(work.rows_out, 4.0 * program.top_n->groups) : work.rows_out;
    const double words_out = groups_out * (strategy.global.words + 1);
    const double finishers = words_out < kSharedWords ? 1 : rates.threads;
    const double table_bytes = 4 * static_cast<double>(strategy.table_words());
    const double ns = (rows_waited_for(work) * grouping_ns(strategy, work, limits, rates.gpu)) +
                      (work.live_rows * work.pair_sets * 3 * rates.gpu.global_atomic_ns) +
                      (2 * table_bytes * rates.gpu.read_ns) +
                      (words_out * rates.cpu.group_ns / rates.cpu.speed_of(finishers)) +
                      (work.table_entries * rates.cpu.group_ns / 2);
    const double reading_ms = read_back_ms(4 * words_out, rates.gpu);
    const Kind kind = strategy.kind;
    plans.push_back({.strategy = strategy.name(),
                     .grouping = std::make_shared<gpu::GroupStrategy>(std::move(strategy)),
                     .needs_global_atomics = kind == Kind::HotKeyCache || kind == Kind::GlobalTable,
                     .contends = kind == Kind::GlobalTable && may_be_hot,
                     .read_back_ms = reading_ms,
                     .ms = least_gpu_ms(rates.gpu) + (ns / 1e6) + reading_ms});
  }
  std::ranges::stable_sort(plans, {},
                           [](const GpuPlan& plan) { return std::pair(plan.contends, plan.ms); });
  return plans;
}

std::vector<GpuPlan> plan_gpu(const physical::SelectProgram& /*program*/, const Workload& work,
                              const gpu::Limits& limits, const Rates& rates) {
  const bool ranks = work.kind == Workload::Kind::TopK;
  const double ns = (rows_waited_for(work) * scan_ns(work, 0, limits, rates.gpu) * 1.25) +
                    ((work.rows_out + work.table_entries) * rates.cpu.group_ns / 2);
  const double reading_ms = read_back_ms(4 * work.rows_out, rates.gpu);
  const double steps = ranks ? 3.5 : 2;
  return {{.strategy = ranks ? "top-k" : "compaction",
           .read_back_ms = reading_ms,
           .ms = (steps * least_gpu_ms(rates.gpu)) + (ns / 1e6) + reading_ms}};
}

}  // namespace sluice::route
