#include "gpu/relations/first_rows.h"

#include <bit>

#include "gpu/relations/arrays.h"

namespace sluice::gpu {
namespace {

struct Contest {
  physical::SortWord partition;
  physical::SortWord order;
  HeapArray least;  // Of each partition, the top 32 bits of its first word.

  // For `row`, it declares `rank` and returns its partition's element.
  [[nodiscard]] std::string write_entry(KernelWriter& out) const {
    const std::string shift = out.parameter(static_cast<u32>(std::max(32 - order.free_bits, 0)));
    out.line("let rank: u32 = low(shr64({}, {}));", write_sort_word(out, order, "row"), shift);
    return out.element(least,
                       out.let("u32", "low(" + write_sort_word(out, partition, "row") + ")"));
  }
};

// A least rank soon stops changing, and is then only read. In a log that is in time order it would
// change at every row, so blocks of rows are taken in a scattered order.
KernelCall write_lowering(const Contest& contest, u32 rows, const Limits& limits) {
  const u32 blocks = std::bit_ceil(ceil_div(rows, kLeastThreads));
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Atomic);
  out.open_grid_loop("i", blocks * kLeastThreads);
  out.line("let row: u32 = (((i / {0}u) * {1}) & {2}) * {0}u + i % {0}u;", kLeastThreads,
           out.parameter(static_cast<u32>(blocks * 0.618) | 1), out.parameter(blocks - 1));
  out.open("if (row < {})", out.parameter(rows));
  out.line("if (rank < atomic_load({0})) {{ atomic_min({0}, rank); }}", contest.write_entry(out));
  out.close();
  out.close();
  return std::move(out).finish();
}

}  // namespace

Task<HeapArray> flag_first_rows(const Ordering& ordering, Gpu& gpu) {
  const std::span columns(ordering.columns);
  const size_t keys = ordering.partitioning.value_or(0);
  Contest contest{physical::sort_words(columns.first(keys), keys).front(),
                  physical::sort_words(columns.subspan(keys), 0).front()};
  const int bits = 64 - contest.partition.free_bits;
  if (bits >= bits_in(ordering.rows) || contest.order.fields.empty()) co_return nullptr;
  contest.least = gpu.allocate(u64{1} << bits);
  const HeapPlace least{contest.least};
  co_await fill(least, u32{1} << bits, ~u32{0}, 0, gpu);
  co_await gpu.run(write_lowering(contest, ordering.rows, gpu.limits()));

  const HeapArray flags = gpu.allocate(ordering.rows);
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("row", ordering.rows);
  const std::string own = contest.write_entry(out);
  out.line("{} = u32(rank == {});", out.element(flags, "row"), own);
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return flags;
}

}  // namespace sluice::gpu
