#include "gpu/kernels/select_kernels.h"

#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {
namespace {

static_assert(kMaskWords == 2 * kLeastThreads && kMostShares <= kLeastThreads);

std::string write_rank(KernelWriter& out, ScanWriter& scan,
                       std::span<const physical::RankPart> parts) {
  std::string rank;
  for (const physical::RankPart& part : parts) {
    const Code code = scan.code(part.operand);
    const u64 max_code = part.operand.encoding.max_code;
    std::string value = code.value;
    if (code.wide) {
      if (part.descending)
        value = fmt::format("sub64({}, {})", out.wide_parameter(max_code), value);
      value = fmt::format("low(shr64({}, {}))", value, out.parameter(static_cast<u32>(part.shift)));
    } else {
      if (part.descending)
        value = fmt::format("({} - {})", out.parameter(static_cast<u32>(max_code)), value);
      if (part.shift != 0)
        value = fmt::format("({} >> {})", value, out.parameter(static_cast<u32>(part.shift)));
    }
    if (part.mask != ~u32{0}) value = fmt::format("({} & {})", value, out.parameter(part.mask));
    if (code.null != "false") {
      const std::string first = out.parameter(part.first);
      value = choose(code.null, out.parameter(part.null), fmt::format("{} + {}", value, first));
    }
    if (!rank.empty()) value = fmt::format("{} * {} + {}", rank, out.parameter(part.radix), value);
    rank = out.let("u32", value);
  }
  return rank;
}

std::string write_standing(KernelWriter& out, ScanWriter& scan,
                           const physical::SelectProgram& program, std::span<const u32> cutoffs) {
  std::string standing = write_rank(out, scan, program.rank);
  for (size_t at = 0; at < cutoffs.size(); ++at) {
    const std::string next = write_rank(out, scan, program.later_ranks[at]);
    standing = out.let(
        "u32", fmt::format("select(select(0xffffffffu, 0u, {0} < {1}), {2} + 1u, {0} == {1})",
                           standing, out.parameter(cutoffs[at]), next));
  }
  return standing;
}

}  // namespace

// Each step quadruples the span that a thread has summed. Steps take turns at the two halves of
// the array, so each needs only one barrier.
PrefixSum write_prefix_sum(KernelWriter& out, const std::string& own) {
  static_assert(kLeastThreads == 4 * 4 * 4 * 4);
  out.add_workgroup_array("sums", 2 * kLeastThreads, false);
  const std::string running = out.var("u32", own);
  out.line(R"(
unrolled for (var sum_step: u32 = 0u; sum_step < 4u; sum_step++) {{
  let sum_place: u32 = sum_step % 2u * {1}u + local_index;
  sums[sum_place] = {0};
  barrier();
  unrolled for (var sum_part: u32 = 0u; sum_part < 3u; sum_part++) {{
    let sum_gap: u32 = (sum_part + 1u) << (2u * sum_step);
    if (local_index >= sum_gap) {{ {0} = saturating_add({0}, sums[sum_place - sum_gap]); }}
  }}
}}
sums[local_index] = {0};
barrier();)",
           running, kLeastThreads);
  const std::string total = out.let("u32", fmt::format("sums[{}u]", kLeastThreads - 1));
  out.line("barrier();");
  return {fmt::format("({} - {})", running, own), total};
}

KernelCall write_mark_kernel(const physical::SelectProgram& program, std::span<const u32> cutoffs,
                             const Limits& limits) {
  KernelWriter out(kLeastThreads, limits, staging_words(program.scan, limits));
  ScanLoop loop(out, program.scan, program.rank.size() > 2);
  ScanWriter scan(out, loop, program.scan);
  out.bind("mask", Scratch::Mask, Binding::Access::Write);
  out.add_workgroup_array("marks", kMaskWords);
  const std::string mask_words = fmt::format("{}u", kMaskWords);
  const auto clear = [&] {
    out.open_shared_loop("i", mask_words);
    out.line("atomic_store(marks[i], 0u);");
    out.close();
    out.line("barrier();");
  };
  const auto mark = [&] {
    std::string wanted = "true";
    if (!cutoffs.empty()) {
      wanted = write_standing(out, scan, program, cutoffs.first(cutoffs.size() - 1));
      wanted += " <= " + out.parameter(cutoffs.back());
    }
    out.line("bits |= u32({}) << r;", wanted);
  };
  const auto gather = [&] {
    out.line(
        "if (bits != 0u) {{ atomic_or(marks[(first_row - group_row) / 32u], bits << (first_row % "
        "32u)); }}");
  };
  // Each thread has read its own words by the time that the first is reused for the count.
  const auto store = [&] {
    out.line(R"(
barrier();
var count: u32 = 0u;
for (var i: u32 = local_index; i < {0}u; i += {1}u) {{
  let word: u32 = atomic_load(marks[i]);
  mask[item * {0}u + i] = word;
  count += popcount(word);
}}
if (local_index == 0u) {{ atomic_store(marks[0], 0u); }}
barrier();
if (count != 0u) {{ atomic_add(marks[0], count); }}
barrier();
if (local_index == 0u) {{ atomic_store(table[{2}u + item], atomic_load(marks[0])); }})",
             kMaskWords, kLeastThreads, kHeaderWords);
  };
  loop.write({clear, [&] { out.line("var bits: u32 = 0u;"); }, [&] { scan.if_live(mark); }, gather,
              store});
  return std::move(out).finish();
}

KernelCall write_offsets_kernel(const physical::Scan& scan, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.line(R"(
let first: u32 = {2}u + {0} * local_index / {1}u;
let end: u32 = {2}u + {0} * (local_index + 1u) / {1}u;
var own: u32 = 0u;
for (var i: u32 = first; i < end; i++) {{ own += atomic_load(table[i]); }})",
           out.parameter(scan.group_count()), kLeastThreads, kHeaderWords);
  out.line(R"(
var offset: u32 = {0};
for (var i: u32 = first; i < end; i++) {{
  let count: u32 = atomic_load(table[i]);
  atomic_store(table[i], offset);
  offset += count;
}}
if (local_index == {1}u) {{ atomic_store(table[{2}u], offset); }})",
           write_prefix_sum(out, "own").before, kLeastThreads - 1, kCountWord);
  return std::move(out).finish();
}

KernelCall write_scatter_kernel(const physical::Scan& scan, u32 first, u32 end,
                                const Limits& limits) {
  // Neighbouring threads write neighbouring places, so that their writes coalesce. Up to this many
  // of a row group are first listed in workgroup memory. With more, a thread looks at every row.
  constexpr u32 kListedRows = 3072;
  KernelWriter out(kLeastThreads, limits);
  out.bind("table", Scratch::Table, Binding::Access::Atomic);
  out.bind("mask", Scratch::Mask, Binding::Access::Read);
  out.bind("rows", Scratch::Output, Binding::Access::Write);
  // The list, or else the mask's words and then their first places.
  out.add_workgroup_array("notes", kListedRows);
  out.open("for (var item: u32 = group_index; item < {}; item += group_count)",
           out.parameter(scan.group_count()));
  out.line("let group_row: u32 = {} * {}u;", write_row_group(out, scan), kRowGroupRows);
  out.line("let at: u32 = item * {}u + local_index * 2u;", kMaskWords);
  out.line("let own: u32 = popcount(mask[at]) + popcount(mask[at + 1u]);");
  const auto [before, total] = write_prefix_sum(out, "own");
  const std::string end_place = out.parameter(end);
  out.line(R"(
let start: u32 = atomic_load(table[{0}u + item]);
var place: u32 = {1};
let count: u32 = {8};
for (var word: u32 = 0u; word < 2u; word++) {{
  let index: u32 = 2u * local_index + word;
  var bits: u32 = mask[at + word];
  if (count > {5}u) {{
    atomic_store(notes[index], bits);
    atomic_store(notes[{4}u + index], place);
    place += popcount(bits);
    bits = 0u;
  }}
  for (; bits != 0u; bits &= bits - 1u) {{
    atomic_store(notes[place], 32u * index + popcount(~bits & (bits - 1u)));
    place++;
  }}
}}
barrier();
if (count <= {5}u) {{
  for (var listed: u32 = local_index; listed < count; listed += {7}u) {{
    let to: u32 = start + listed - {3};
    if (to < {2} - {3}) {{ rows[to] = group_row + atomic_load(notes[listed]); }}
  }}
}} else if (start < {2}) {{
  let bit: u32 = 1u << (local_index % 32u);
  for (var row: u32 = local_index; row < {6}u; row += {7}u) {{
    let bits: u32 = atomic_load(notes[row / 32u]);
    let to: u32 = start + atomic_load(notes[{4}u + row / 32u]) + popcount(bits & (bit - 1u)) - {3};
    if ((bits & bit) != 0u && to < {2} - {3}) {{ rows[to] = group_row + row; }}
  }}
}})",
           kHeaderWords, before, end_place, out.parameter(first), kMaskWords, kListedRows,
           kRowGroupRows, kLeastThreads, total);
  out.close();
  return std::move(out).finish(scan.group_count());
}

KernelCall write_best_rank_kernel(const physical::SelectProgram& program,
                                  std::span<const u32> cutoffs, u32 shares, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits, staging_words(program.scan, limits));
  ScanLoop loop(out, program.scan, program.rank.size() > 2);
  ScanWriter scan(out, loop, program.scan);
  out.add_workgroup_array("bests", kMostShares);
  const std::string count = out.parameter(shares);
  const auto start = [&] {
    out.line("var best: u32 = 0u;");
    out.line("atomic_store(bests[local_index], 0u);");
    out.line("barrier();");
  };
  const auto rank = [&] {
    out.line("best = max(best, ~{});", write_standing(out, scan, program, cutoffs));
  };
  const auto store = [&] {
    out.line(R"(
if (best != 0u) {{ atomic_max(bests[local_index & ({0} - 1u)], best); }}
barrier();
if (local_index < {0}) {{
  atomic_store(table[{1}u + item * {0} + local_index], atomic_load(bests[local_index]));
}})",
             count, kHeaderWords);
  };
  loop.write(
      {.before_row_group = start, .row = [&] { scan.if_live(rank); }, .after_row_group = store});
  return std::move(out).finish();
}

}  // namespace sluice::gpu
