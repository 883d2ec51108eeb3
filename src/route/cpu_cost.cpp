#include "route/cpu_cost.h"

#include <algorithm>

#include "cpu/cpu.h"
#include "route/effort.h"

namespace sluice::route {
namespace {

constexpr double kStartNs = 8000;
constexpr double kBatchRows = 1024;
constexpr double kCacheBytes = 1 << 20;
constexpr double kLineRows = 32;  // That share a cache line, roughly.

double row_ns(const Workload::RowWork& row, const CpuRates& rates) {
  return (row.bytes * rates.filter_ns) + (row.lookups * rates.update_ns) +
         (row.operators * rates.operator_ns);
}

// `share` is how much of the scan is needed.
Effort scan_effort(const Workload& work, double share, const CpuRates& rates) {
  const double touched = std::min(work.rows, kLineRows * work.live_rows);
  // A batch with one live row takes the same steps as a full one.
  const double batches = std::min(work.rows / kBatchRows, work.live_rows);
  const double batch_ns = 100 * rates.operator_ns * (work.keys + work.payload.operators);
  return {.shared = share * ((work.rows * row_ns(work.filter, rates)) + (batches * batch_ns) +
                             (work.live_rows * row_ns(work.payload, rates))),
          .serial = kStartNs + (work.table_entries * rates.group_ns / 4),
          .bytes = share * ((work.rows * work.filter.bytes) + (touched * work.payload.bytes))};
}

// Of live rows, those whose group is not in the cache.
double miss_share(const Workload& work, double group_bytes) {
  const physical::Estimate& estimate = work.estimate;
  const double absent = std::max(0.0, 1 - (kCacheBytes / (estimate.groups * group_bytes)));
  return absent * (1 - std::min(estimate.hottest_share, 0.9)) / estimate.run_length;
}

}  // namespace

CpuPlan plan_cpu(const physical::GroupProgram& program, const Workload& work, unsigned threads,
                 const CpuRates& rates) {
  const unsigned busy = cpu::busy_threads(program.scan, threads);
  Effort effort = scan_effort(work, 1, rates);
  effort.shared += work.live_rows * work.pair_sets * (rates.hash_ns + rates.miss_ns);
  if (work.kind == Workload::Kind::Reduce) {
    effort.shared += work.live_rows * (work.words - 1) * rates.reduce_ns;
  } else {
    const double width = work.keys + work.words;
    effort.shared += work.live_rows * width * rates.update_ns;
    effort.shared += work.rows_out * width * rates.group_ns;
    if (const auto slots = cpu::direct_slots(program, threads)) {
      effort.shared += work.live_rows * miss_share(work, 8 * work.words) * rates.miss_ns;
      // Each thread's array is cleared, and read by the merge.
      effort.shared += busy * work.words * *slots * rates.group_ns;
    } else {
      // A miss goes through a partition. There its key indexes an array, or is hashed again.
      const double misses = miss_share(work, 8 * (work.words + 2));
      const bool is_indexed = program.slots(cpu::kMostPartitionedSlots).has_value();
      const double miss_ns =
          is_indexed ? 1.4 * rates.miss_ns : rates.hash_ns + (2.25 * rates.miss_ns);
      effort.shared += work.live_rows * (((1 - misses) * rates.hash_ns) + (misses * miss_ns));
      effort.shared += busy * 2e4 * rates.group_ns;
    }
  }
  return {cpu::strategy_of(program, threads), busy, milliseconds(effort, busy, rates)};
}

CpuPlan plan_cpu(const physical::SelectProgram& program, const Workload& work, unsigned threads,
                 const CpuRates& rates) {
  const unsigned busy = cpu::busy_threads(program.scan, threads);
  Effort effort;
  if (work.kind == Workload::Kind::TopK) {
    effort = scan_effort(work, 1, rates);
    effort.shared += work.live_rows * work.keys * 2 * rates.reduce_ns;
    effort.serial += work.rows_out * 10 * rates.group_ns;
  } else {
    // A limit ends the scan early, within a factor of the rows that it needs.
    effort =
        scan_effort(work, std::min(1.0, 2 * (work.rows_out + 1) / (work.live_rows + 1)), rates);
    effort.shared += work.rows_out * rates.group_ns / 2;
    effort.serial += work.rows_out * rates.group_ns;
  }
  return {cpu::strategy_of(program, threads), busy, milliseconds(effort, busy, rates)};
}

}  // namespace sluice::route
