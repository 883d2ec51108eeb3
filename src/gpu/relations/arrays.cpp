#include "gpu/relations/arrays.h"

#include "gpu/kernels/select_kernels.h"

namespace sluice::gpu {
namespace {

constexpr u32 kThreadItems = 8;
constexpr u32 kTileItems = kThreadItems * kLeastThreads;
constexpr u32 kMostChunks = 1024;

// Workgroups take a chunk of the items each. One launch totals the chunks, and a second, which
// starts each from the total of those before it, writes the sums.
struct Summing {
  HeapArray items;
  u32 count;
  bool of_bits;
  u32 chunk_items = ceil_div(ceil_div(std::max(count, 1U), kMostChunks), kTileItems) * kTileItems;
  u32 chunks = ceil_div(std::max(count, 1U), chunk_items);
  HeapArray totals;

  // Declares `first` and `end`, the chunk's items, and `of_bits`.
  void open_chunk(KernelWriter& out) const {
    out.bind_heap(Binding::Access::Write);
    out.line("let of_bits: u32 = {};", out.parameter(of_bits ? 1 : 0));
    out.open("for (var chunk: u32 = group_index; chunk < {}; chunk += group_count)",
             out.parameter(chunks));
    out.line("let first: u32 = chunk * {0};\nlet end: u32 = min(first + {0}, {1});",
             out.parameter(chunk_items), out.parameter(count));
  }
  [[nodiscard]] std::string write_item(KernelWriter& out, std::string_view index) const {
    const std::string word = out.load(items, fmt::format("({} << of_bits)", index));
    return fmt::format("select({0}, popcount({0}), of_bits != 0u)", word);
  }

  [[nodiscard]] KernelCall write_totals(const Limits& limits) const {
    KernelWriter out(kLeastThreads, limits);
    open_chunk(out);
    out.line("var own: u32 = 0u;");
    out.open("for (var i: u32 = first + local_index; i < end; i += {}u)", kLeastThreads);
    out.line("own = saturating_add(own, {});", write_item(out, "i"));
    out.close();
    const std::string total = write_prefix_sum(out, "own").total;
    out.line("if (local_index == 0u) {{ {} = {}; }}", out.element(totals, "chunk"), total);
    out.close();
    return std::move(out).finish(chunks);
  }

  [[nodiscard]] KernelCall write_sums(const Limits& limits) const {
    KernelWriter out(kLeastThreads, limits);
    open_chunk(out);
    out.line("var earlier: u32 = 0u;");
    out.open_shared_loop("i", "chunk");
    out.line("earlier = saturating_add(earlier, {});", out.load(totals, "i"));
    out.close();
    const std::string start = out.var("u32", write_prefix_sum(out, "earlier").total);
    out.open("for (var tile: u32 = first; tile < end; tile += {}u)", kTileItems);
    out.line("let at: u32 = tile + local_index * {0}u;\nvar own: array<u32, {0}>;", kThreadItems);
    out.line("var sum: u32 = 0u;");
    out.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", kThreadItems);
    out.line("own[r] = sum;");
    out.line("sum = saturating_add(sum, select(0u, {}, at + r < end));",
             write_item(out, "min(at + r, end)"));
    out.close();
    const PrefixSum sums = write_prefix_sum(out, "sum");
    out.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", kThreadItems);
    out.line("if (at + r < end) {{ {} = {} + {} + own[r]; }}",
             out.element(items, "((at + r) << of_bits) + of_bits"), start, sums.before);
    out.close();
    out.line("{0} = saturating_add({0}, {1});", start, sums.total);
    out.close();
    out.line("if (local_index == 0u && chunk + 1u == {}) {{ {} = {}; }}", out.parameter(chunks),
             out.element(items, "(end << of_bits) + of_bits"), start);
    out.close();
    return std::move(out).finish(chunks);
  }
};

Task<Done> sum_up(Summing summing, Gpu& gpu) {
  summing.totals = gpu.allocate(summing.chunks);
  if (summing.chunks > 1) co_await gpu.run(summing.write_totals(gpu.limits()));
  co_return co_await gpu.run(summing.write_sums(gpu.limits()));
}

}  // namespace

Task<Done> fill(const HeapPlace& to, u32 count, u32 value, u32 step, Gpu& gpu) {
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("i", count);
  const std::string word = out.element(to.array, out.parameter(to.first) + " + i");
  const std::string first = out.parameter(value);
  out.line("{} = {} + {} * i;", word, first, out.parameter(step));
  out.close();
  return gpu.run(std::move(out).finish());
}

// WebGPU's own copy cannot stay within one buffer.
Task<Done> copy(const HeapPlace& to, const HeapPlace& from, u32 count, Gpu& gpu) {
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("i", count);
  const std::string word = out.load(from.array, out.parameter(from.first) + " + i");
  out.line("{} = {};", out.element(to.array, out.parameter(to.first) + " + i"), word);
  out.close();
  return gpu.run(std::move(out).finish());
}

Task<HeapArray> zeros(u64 words, Gpu& gpu) {
  const HeapPlace place{gpu.allocate(words)};
  co_await fill(place, place.array->words, 0, 0, gpu);
  co_return place.array;
}

Task<Done> prefix_sums(HeapArray words, u32 count, Gpu& gpu) {
  return sum_up({std::move(words), count, false}, gpu);
}

Task<Done> rank_bits(HeapArray bitmap, Gpu& gpu) {
  const u32 count = (bitmap->words / 2) - 1;
  return sum_up({std::move(bitmap), count, true}, gpu);
}

std::string write_bit_rank(KernelWriter& out, const HeapArray& bitmap, const std::string& bit,
                           const std::string& word) {
  const std::string before = out.load(bitmap, bit + " / 32u * 2u + 1u");
  return out.let("u32",
                 fmt::format("{} + popcount({} & ((1u << ({} % 32u)) - 1u))", before, word, bit));
}

Task<u32> read_word(HeapPlace place, Gpu& gpu) {
  std::array<u32, 1> word{};
  std::vector<Gpu::Read> reads(1, {Scratch::Heap, u64{place.array->first} + place.first, word});
  co_await gpu.read(std::move(reads));
  co_return word[0];
}

}  // namespace sluice::gpu
