// Listing the rows that match a filter. `totals[0]` gets their number, and `listed` the rows.
#include <fmt/format.h>

#include <numeric>

#include "lab/column.h"
#include "lab/experiments/experiment.h"

namespace sluice::lab {
namespace {

enum class Stage : u8 { Pointer, Mask, Scan, Scatter };

// A workgroup's rows: a word of the mask for each thread.
constexpr u32 kTileRows = 32 * kGroupThreads;
// Every row comes back to be checked.
constexpr u64 kMostRows = u64{1} << 25;

// Gives each thread `before`, the sum of the earlier threads' `count`.
constexpr const char* kPrefixSum = R"(atomic_store(table[local_index], count);
barrier();
var before: u32 = 0u;
for (var i: u32 = local_index & 240u; i < local_index; i++) { before += atomic_load(table[i]); }
if (local_index % 16u == 15u) { atomic_store(table[768u + local_index / 16u], before + count); }
barrier();
for (var i: u32 = 0u; i < local_index / 16u; i++) { before += atomic_load(table[768u + i]); }
atomic_store(table[256u + local_index], before);
atomic_store(table[512u + local_index], mask);
barrier();
)";

// After its first word, `totals` holds each tile's count, later its offset, and then the mask.
gpu::KernelSource compaction_kernel() {
  return make_kernel(
      {"variant", "rows", "bound"}, 784,
      R"(let tiles: u32 = rows / 8192u;
let first_tile: u32 = tiles * local_index / 256u;
let end_tile: u32 = tiles * (local_index + 1u) / 256u;
var mask: u32 = 0u;
var count: u32 = 0u;
)" + when(Stage::Pointer, for_each_row(R"(if (x <= bound) {
  let place: u32 = atomic_add(totals[0], 1u);
  listed[place] = row;
})")) + when(Stage::Mask, R"(unrolled for (var i: u32 = 0u; i < 8u; i++) {
  let four: u32x4 = column[8u * id + i];
  let bits: u32 = u32(four.x <= bound) + 2u * u32(four.y <= bound) + 4u * u32(four.z <= bound) + 8u * u32(four.w <= bound);
  mask |= bits << (4u * i);
}
atomic_store(totals[1u + tiles + id], mask);)") +
          when(Stage::Scatter, "mask = atomic_load(totals[1u + tiles + id]);") +
          "count = popcount(mask);\n" +
          when(Stage::Scan, R"(for (var tile: u32 = first_tile; tile < end_tile; tile++) {
  count += atomic_load(totals[1u + tile]);
})") + kPrefixSum +
          when(Stage::Mask,
               "if (local_index == 255u) { atomic_store(totals[1u + group_index], before + count); "
               "}") +
          when(Stage::Scan, R"(for (var tile: u32 = first_tile; tile < end_tile; tile++) {
  let in_tile: u32 = atomic_load(totals[1u + tile]);
  atomic_store(totals[1u + tile], before);
  before += in_tile;
}
if (local_index == 255u) { atomic_store(totals[0], before); })") +
          when(Stage::Scatter, R"(let offset: u32 = atomic_load(totals[1u + group_index]);
let bit: u32 = 1u << (local_index % 32u);
for (var row: u32 = local_index; row < 8192u; row += 256u) {
  let bits: u32 = atomic_load(table[512u + row / 32u]);
  if ((bits & bit) != 0u) {
    let place: u32 = offset + atomic_load(table[256u + row / 32u]) + popcount(bits & (bit - 1u));
    listed[place] = 8192u * group_index + row;
  }
})"));
}

Timer gpu_timer(GpuRig& gpu, bool in_order, u32 bound) {
  return gpu.timer(compaction_kernel(), [&gpu, in_order, bound](u64 rows) {
    const auto tiles = static_cast<u32>(rows / kTileRows);
    const auto pass = [&](Stage stage, u32 workgroups) {
      return GpuJob::Pass{workgroups, {static_cast<u32>(stage), static_cast<u32>(rows), bound}};
    };
    const auto count = static_cast<size_t>(rows);
    GpuJob job{.rows = rows, .spare = tiles + (count / 32), .listed = count};
    if (in_order) {
      job.passes = {pass(Stage::Mask, tiles), pass(Stage::Scan, 1), pass(Stage::Scatter, tiles)};
    } else {
      job.passes = {pass(Stage::Pointer, gpu.workgroups_for(rows))};
    }
    return job;
  });
}

double list_by_pointer(CpuRig& cpu, const CpuMemory& memory, u32 bound) {
  return cpu.run_together(cpu.threads(), [&](u32 thread) {
    const auto [first_row, words] = memory.share(thread, cpu.threads());
    for (size_t at = 0; at < words.size(); ++at) {
      if (words[at] <= bound)
        memory.listed[memory.totals[0].fetch_add(1, kRelaxed)] = static_cast<u32>(first_row + at);
    }
  });
}

double list_by_mask(CpuRig& cpu, const CpuMemory& memory, u32 bound) {
  std::vector<u32> masks(memory.column.size() / 32);
  std::vector<u32> counts(cpu.threads());
  const double masking_ms = cpu.run_together(cpu.threads(), [&](u32 thread) {
    const auto [first_row, words] = memory.share(thread, cpu.threads());
    u32 count = 0;
    for (size_t at = 0; at < words.size(); at += 32) {
      u32 mask = 0;
      for (u32 bit = 0; bit < 32; ++bit) mask |= (words[at + bit] <= bound ? 1U : 0U) << bit;
      masks[(first_row + at) / 32] = mask;
      count += std::popcount(mask);
    }
    counts[thread] = count;
  });
  return masking_ms + cpu.run_together(cpu.threads(), [&](u32 thread) {
    const auto [first_row, words] = memory.share(thread, cpu.threads());
    u32 place = std::reduce(counts.begin(), counts.begin() + thread);
    for (u64 row = first_row; row < first_row + words.size(); row += 32) {
      for (u32 mask = masks[row / 32]; mask != 0; mask &= mask - 1)
        memory.listed[place++] = static_cast<u32>(row + std::countr_zero(mask));
    }
    if (thread + 1 == cpu.threads()) memory.totals[0] = place;
  });
}

Timer cpu_timer(CpuRig& cpu, bool in_order, u32 bound) {
  return repeating([&cpu, in_order, bound](u64 rows) {
    const CpuMemory memory = cpu.prepare({rows, 1, static_cast<size_t>(rows)});
    return in_order ? list_by_mask(cpu, memory, bound) : list_by_pointer(cpu, memory, bound);
  });
}

std::string find_wrong_row(Rig& rig, bool in_order, u32 bound, u64 rows) {
  const u64 matches = count_matches(rows, bound);
  std::string mistake = difference("the count", rig.read_totals(1)[0], matches);
  if (!mistake.empty()) return mistake;
  const std::vector<u32> listed = rig.read_listed(matches);
  if (in_order && !std::ranges::is_sorted(listed)) return "the rows are out of order";
  const std::span<const u32> period = column_period();
  std::vector<bool> seen(rows);
  for (const u32 row : listed) {
    if (row >= rows || period[row % kPeriod] > bound)
      return fmt::format("row {} is listed, and does not match", row);
    if (seen[row]) return fmt::format("row {} is listed twice", row);
    seen[row] = true;
  }
  return "";
}

Trial compaction_trial(const Bench& bench, bool in_order, u32 per_mille) {
  const u32 bound = bound_for(per_mille);
  return {.least = kTileRows,
          .most = std::min(bench.rig().most_rows(), kMostRows),
          .time = bench.gpu != nullptr ? gpu_timer(*bench.gpu, in_order, bound)
                                       : cpu_timer(*bench.cpu, in_order, bound),
          .check = [=](u64 rows) {
            return Verdict{rows, find_wrong_row(bench.rig(), in_order, bound, rows)};
          }};
}

}  // namespace

std::vector<Experiment> compaction_experiments(const Bench& bench) {
  return {{{"compaction", "Listing the rows that match", "Rows that match",
            "when {} of the rows match"},
           density_steps(),
           {{"atomic write pointer", std::bind_front(compaction_trial, bench, false)},
            {"bitmask, prefix sum, scatter", std::bind_front(compaction_trial, bench, true)}}}};
}

}  // namespace sluice::lab
