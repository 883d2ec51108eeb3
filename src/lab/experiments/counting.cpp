#include "lab/experiments/counting.h"

#include <array>
#include <numeric>

#include "lab/column.h"

namespace sluice::lab {

std::string_view name_of(Counter counter) {
  constexpr std::array kNames = {"no atomics",       "global atomic",   "global, computed address",
                                 "workgroup atomic", "block reduction", "thread-local counters"};
  return kNames[static_cast<size_t>(counter)];
}

// A compiler that can see a warp adding to one word makes that a single add. `Computed` hides the
// word behind `zero`, as a key that comes from the data would.
gpu::KernelSource counting_kernel() {
  const auto on_match = [](const std::string& action) {
    return for_each_row("if (x <= bound) { " + action + " }");
  };
  return make_kernel(
      {"variant", "rows", "bound", "zero"}, 274,
      R"(var count: u32 = 0u;
if (local_index == 0u) { atomic_store(table[272], 0u); }
barrier();
)" + when(Counter::NoAtomics, on_match("count++;") + "listed[id] = count;") +
          when(Counter::Global, on_match("atomic_add(totals[0], 1u);")) +
          when(Counter::Computed, on_match("atomic_add(totals[x & zero], 1u);")) +
          when(Counter::Workgroup, on_match("atomic_add(table[272], 1u);")) +
          when(Counter::Reduction,
               on_match("count++;") + "atomic_store(table[local_index], count);") +
          "barrier();\n" +
          when(Counter::Workgroup,
               "if (local_index == 0u) { atomic_add(totals[0], atomic_load(table[272])); }") +
          when(Counter::Reduction, R"(if (local_index < 16u) {
  for (var i: u32 = 1u; i < 16u; i++) { count += atomic_load(table[16u * i + local_index]); }
  atomic_store(table[256u + local_index], count);
})") + "barrier();\n" +
          when(Counter::Reduction, R"(if (local_index == 0u) {
  for (var i: u32 = 1u; i < 16u; i++) { count += atomic_load(table[256u + i]); }
  atomic_add(totals[0], count);
})"));
}

namespace {

Timer gpu_timer(GpuRig& gpu, Counter counter, u32 bound) {
  return gpu.timer(counting_kernel(), [&gpu, counter, bound](u64 rows) {
    const u32 workgroups = gpu.workgroups_for(rows);
    return GpuJob{
        .rows = rows,
        .listed = counter == Counter::NoAtomics ? workgroups * kGroupThreads : 0,
        .passes = {{workgroups, {static_cast<u32>(counter), static_cast<u32>(rows), bound, 0}}}};
  });
}

Timer cpu_timer(CpuRig& cpu, Counter counter, u32 bound) {
  return repeating([&cpu, counter, bound](u64 rows) {
    const CpuMemory memory = cpu.prepare({rows, 1, cpu.threads()});
    return cpu.run_together(cpu.threads(), [&](u32 thread) {
      const std::span<const u32> words = memory.share(thread, cpu.threads()).words;
      if (counter == Counter::Global) {
        for (const u32 x : words) {
          if (x <= bound) memory.totals[0].fetch_add(1, kRelaxed);
        }
        return;
      }
      u32 count = 0;
      for (const u32 x : words) count += x <= bound ? 1 : 0;
      if (counter == Counter::NoAtomics) memory.listed[thread] = count;
      if (counter == Counter::ThreadLocal) memory.totals[0].fetch_add(count, kRelaxed);
    });
  });
}

std::string why_not(const Bench& bench, Counter counter) {
  if (bench.gpu != nullptr)
    return counter == Counter::ThreadLocal ? "it is the CPU's form of the block reduction" : "";
  if (counter == Counter::Computed) return "on a CPU it is the same as the global atomic";
  return counter == Counter::Workgroup || counter == Counter::Reduction ? kNoWorkgroups : "";
}

u64 counted(const Bench& bench, Counter counter, u64 rows) {
  if (counter != Counter::NoAtomics) return bench.rig().read_totals(1)[0];
  const std::vector<u32> counts =
      bench.rig().read_listed(bench.gpu != nullptr ? bench.gpu->workgroups_for(rows) * kGroupThreads
                                                   : bench.cpu->threads());
  return std::reduce(counts.begin(), counts.end(), u64{0});
}

std::vector<Variant> counting_variants(const Bench& bench, u64 most_rows) {
  std::vector<Variant> variants;
  for (const Counter counter : {Counter::NoAtomics, Counter::Global, Counter::Computed,
                                Counter::Workgroup, Counter::Reduction, Counter::ThreadLocal}) {
    const auto trial_at = [=](u32 per_mille) {
      Trial trial = counting_trial(bench, counter, per_mille);
      trial.most = most_rows;
      return trial;
    };
    variants.push_back({std::string(name_of(counter)), trial_at, counter == Counter::NoAtomics});
  }
  return variants;
}

}  // namespace

Trial counting_trial(const Bench& bench, Counter counter, u32 per_mille) {
  const u32 bound = bound_for(per_mille);
  return {.skipped = why_not(bench, counter),
          .least = kLeastRows,
          .most = bench.rig().most_rows(),
          .time = bench.gpu != nullptr ? gpu_timer(*bench.gpu, counter, bound)
                                       : cpu_timer(*bench.cpu, counter, bound),
          .check = [=](u64 rows) {
            return Verdict{rows, difference("the count", counted(bench, counter, rows),
                                            count_matches(rows, bound))};
          }};
}

std::vector<Experiment> counting_experiments(const Bench& bench) {
  const std::string axis = "Rows that match";
  const std::string phrase = "when {} of the rows match";
  return {{{"count", "Counting the rows that match", axis, phrase},
           density_steps(),
           counting_variants(bench, bench.rig().most_rows())},
          {{"count-million", "One count of 1,048,576 rows, from start to end", axis, phrase,
            Unit::Milliseconds},
           {{"5%", 50, false}, {"10%", 100}, {"50%", 500}},
           counting_variants(bench, u64{1} << 20)}};
}

}  // namespace sluice::lab
