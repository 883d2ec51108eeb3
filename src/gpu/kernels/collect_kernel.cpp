#include "gpu/kernels/group_kernel.h"
#include "physical/top_n_pruning.h"

namespace sluice::gpu {
namespace {

// Of the group in `slot`, whose record starts at `record`. A slot's number sorts as its keys do.
std::string write_standing(KernelWriter& out, const physical::GroupProgram& program,
                           const GroupStrategy& strategy) {
  const physical::TopNPruning& top_n = program.top_n.value();
  std::string order = "slot";
  if (strategy.packing) {
    order = "widen(0u)";
    for (const physical::KeyField& field : strategy.packing->fields) {
      if (field.key != 0) break;
      order =
          fmt::format("add64({}, shl64(widen(atomic_load(table[record + {}u]) & {}), {}u))", order,
                      field.word, out.parameter(static_cast<u32>(field.mask())), field.from);
    }
    order = fmt::format("low(shr64({}, {}))", order,
                        out.parameter(static_cast<u32>(physical::tie_shift(program))));
  }
  const std::string ties = out.parameter(top_n.by_keys ? ~u32{0} : 0);
  return fmt::format("wide(~{} & {}, atomic_load(table[record + {}]))", order, ties,
                     out.parameter(strategy.global.cells[top_n.measure].first));
}

// Declares `record`, and `present` for whether `slot` has one with rows.
void write_record_of_slot(KernelWriter& out, const GroupStrategy& strategy,
                          const std::string& slots) {
  out.line("let record: u32 = {}u + slot * {};", kHeaderWords,
           out.parameter(strategy.global.words));
  out.line("var present: bool = slot < {} && atomic_load(table[record + {}]) != 0u;", slots,
           out.parameter(strategy.global.cells.front().first));
}

}  // namespace

KernelCall write_standings_kernel(const physical::GroupProgram& program,
                                  const GroupStrategy& strategy, u32 shares, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind("standings", Scratch::Output, Binding::Access::Write);
  out.add_workgroup_array("group_best", 2);
  const std::string slots = out.parameter(strategy.global_slots);
  const std::string share_count = out.parameter(shares);
  out.open("for (var share: u32 = group_index; share < {}; share += group_count)", share_count);
  out.line("if (local_index < 2u) {{ atomic_store(group_best[local_index], 0u); }}");
  out.line("var best: w64 = widen(0u);");
  out.open("for (var slot: u32 = share * {0}u + local_index; slot < {1}; slot += {2} * {0}u)",
           kLeastThreads, slots, share_count);
  write_record_of_slot(out, strategy, slots);
  out.open("if (present)");
  out.line("let own: w64 = {};", write_standing(out, program, strategy));
  out.line("if (below64(best, own)) {{ best = own; }}");
  out.close();
  out.close();
  out.line(R"(barrier();
atomic_max(group_best[1], high(best));
barrier();
if (atomic_load(group_best[1]) == high(best)) {{ atomic_max(group_best[0], low(best)); }}
barrier();
if (local_index < 2u) {{ standings[2u * share + local_index] = atomic_load(group_best[local_index]); }}
barrier();)");
  out.close();
  return std::move(out).finish(shares);
}

// A workgroup counts its records first, and reserves their space with one global atomic.
KernelCall write_collect_kernel(const physical::GroupProgram& program,
                                const GroupStrategy& strategy, u64 cutoff, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind("records", Scratch::Output, Binding::Access::Write);
  out.add_workgroup_array("tally", 2);
  const std::string slots = out.parameter(strategy.global_slots);
  out.open("for (var first: u32 = group_index * {0}u; first < {1}; first += group_count * {0}u)",
           kLeastThreads, slots);
  out.line("if (local_index == 0u) {{ atomic_store(tally[0], 0u); }}");
  out.line("barrier();");
  out.line("let slot: u32 = first + local_index;");
  write_record_of_slot(out, strategy, slots);
  if (program.top_n) {
    const std::string standing = write_standing(out, program, strategy);
    out.line("present = present && !below64({}, {});", standing, out.wide_parameter(cutoff));
  }
  out.line(R"(var place: u32 = 0u;
if (present) {{ place = atomic_add(tally[0], 1u); }}
barrier();
if (local_index == 0u && atomic_load(tally[0]) != 0u) {{
  atomic_store(tally[1], atomic_add(table[{1}u], atomic_load(tally[0])));
}}
barrier();
if (present) {{
  let at: u32 = (atomic_load(tally[1]) + place) * ({0} + 1u);
  records[at] = slot;
  for (var word: u32 = 0u; word < {0}; word++) {{
    records[at + 1u + word] = atomic_load(table[record + word]);
  }}
}})",
           out.parameter(strategy.global.words), kCountWord);
  out.close();
  return std::move(out).finish(ceil_div(strategy.global_slots, kLeastThreads));
}

}  // namespace sluice::gpu
