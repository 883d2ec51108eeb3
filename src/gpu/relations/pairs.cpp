#include "gpu/relations/pairs.h"

#include "gpu/relations/arrays.h"
#include "storage/table.h"

namespace sluice::gpu {
namespace {

// A pair's probe row is searched for only between those of the first pairs of two tiles.
constexpr u32 kTilePairs = 64;

Pairs allocate_pairs(u64 count, Gpu& gpu) {
  if (count > kSegmentRows)
    throw Refusal{Guard::Capacity, "it makes too many pairs to hold on the device"};
  Pairs pairs{.count = static_cast<u32>(count)};
  for (HeapArray& side : pairs.rows) side = gpu.allocate(count);
  return pairs;
}

KernelCall write_counts_kernel(const KeyIndex& index, const HeapArray& entries,
                               const HeapArray& counts, u32 rows, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("i", rows);
  const std::string entry = out.load(entries, "i");
  out.line("var count: u32 = u32({} != {}u);", entry, kNoEntry);
  if (index.ranges) {
    out.open("if (count != 0u)");
    const std::string start = out.load(index.ranges, "2u * " + entry);
    out.line("count = {} - {};", out.load(index.ranges, "2u * " + entry + " + 1u"), start);
    out.close();
  }
  out.line("{} = count;", out.element(counts, "i"));
  out.close();
  return std::move(out).finish();
}

KernelCall write_tiles_kernel(const HeapArray& starts, u32 rows, const HeapArray& first_rows,
                              const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("i", first_rows->words);
  const std::string row =
      out.search({"heap", out.parameter(starts->first), out.parameter(rows), sizeof(u32)},
                 fmt::format("i * {}u", kTilePairs));
  out.line("{} = {};", out.element(first_rows, "i"), row);
  out.close();
  return std::move(out).finish();
}

}  // namespace

Task<Pairs> list_pairs(const KeyIndex& index, HeapArray entries, u32 rows, Gpu& gpu) {
  const HeapArray starts = gpu.allocate(u64{rows} + 1);
  co_await gpu.run(write_counts_kernel(index, entries, starts, rows, gpu.limits()));
  co_await prefix_sums(starts, rows, gpu);
  const HeapPlace total{starts, rows};
  const u32 count = co_await read_word(total, gpu);
  const Pairs pairs = allocate_pairs(count, gpu);
  if (count == 0) co_return pairs;
  const HeapArray first_rows = gpu.allocate(ceil_div(count, kTilePairs) + 1);
  co_await gpu.run(write_tiles_kernel(starts, rows, first_rows, gpu.limits()));

  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("i", count);
  const std::string low = out.load(first_rows, fmt::format("i / {}u", kTilePairs));
  const std::string high = out.load(first_rows, fmt::format("i / {}u + 1u", kTilePairs));
  const ConstantTable between{"heap", out.parameter(starts->first) + " + " + low,
                              fmt::format("{} - {} + 1u", high, low), sizeof(u32)};
  const std::string row = out.let("u32", low + " + " + out.search(between, "i"));
  std::string match = out.load(entries, row);
  if (index.ranges) {
    const std::string first = out.load(index.ranges, "2u * " + match);
    match = out.load(index.rows, fmt::format("{} + i - {}", first, out.load(starts, row)));
  }
  out.line("{} = {};", out.element(pairs.rows[0], "i"), row);
  out.line("{} = {};", out.element(pairs.rows[1], "i"), match);
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return pairs;
}

// A flag that is set is only read, so a hot row does not contend.
Task<HeapArray> flag_rows(const Pairs& pairs, size_t side, u32 rows, Gpu& gpu) {
  const HeapArray flags = co_await zeros(rows, gpu);
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Atomic);
  out.open_grid_loop("i", pairs.count);
  const std::string flag = out.element(flags, out.load(pairs.rows[side], "i"));
  out.line("if (atomic_load({0}) == 0u) {{ atomic_store({0}, 1u); }}", flag);
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return flags;
}

Task<Pairs> concatenate(std::vector<Pairs> parts, Gpu& gpu) {
  u64 count = 0;
  for (const Pairs& part : parts) count += part.count;
  if (count == parts.front().count) co_return parts.front();
  const Pairs all = allocate_pairs(count, gpu);
  for (size_t side = 0; side < all.rows.size(); ++side) {
    HeapPlace to{all.rows[side]};
    for (const Pairs& part : parts) {
      const HeapPlace from{part.rows[side]};
      Task<Done> step =
          from.array ? copy(to, from, part.count, gpu) : fill(to, part.count, kNoEntry, 0, gpu);
      co_await step;
      to.first += part.count;
    }
  }
  co_return all;
}

}  // namespace sluice::gpu
