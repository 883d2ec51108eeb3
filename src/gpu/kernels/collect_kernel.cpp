#include "gpu/kernels/group_kernel.h"

namespace sluice::gpu {

// A workgroup counts its records first, and reserves their space with one global atomic.
KernelCall write_collect_kernel(const GroupStrategy& strategy, const Limits& limits) {
  constexpr u32 kThreads = kLeastThreads;
  KernelWriter out(kThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind("records", Scratch::Output, Binding::Access::Write);
  out.add_workgroup_array("tally", 2);
  const std::string slots = out.parameter(strategy.global_slots);
  const std::string words = out.parameter(strategy.global.words);
  const std::string count_word = out.parameter(strategy.global.cells.front().first);
  out.line(R"(
for (var first: u32 = group_index * {0}u; first < {1}; first += group_count * {0}u) {{
  if (local_index == 0u) {{ atomic_store(tally[0], 0u); }}
  barrier();
  let slot: u32 = first + local_index;
  let record: u32 = {4}u + slot * {2};
  let present: bool = slot < {1} && atomic_load(table[record + {3}]) != 0u;
  var place: u32 = 0u;
  if (present) {{ place = atomic_add(tally[0], 1u); }}
  barrier();
  if (local_index == 0u) {{ atomic_store(tally[1], atomic_add(table[{5}u], atomic_load(tally[0]))); }}
  barrier();
  if (present) {{
    let at: u32 = (atomic_load(tally[1]) + place) * ({2} + 1u);
    records[at] = slot;
    for (var word: u32 = 0u; word < {2}; word++) {{
      records[at + 1u + word] = atomic_load(table[record + word]);
    }}
  }}
}})",
           kThreads, slots, words, count_word, kHeaderWords, kCountWord);
  return std::move(out).finish(ceil_div(strategy.global_slots, kThreads));
}

}  // namespace sluice::gpu
