#include "gpu/relations/order.h"

#include "gpu/relations/arrays.h"
#include "gpu/relations/probe.h"
#include "gpu/relations/rows.h"
#include "gpu/relations/sort.h"

namespace sluice::gpu {
namespace {

int bits_of(const physical::SortWord& word) { return 64 - word.free_bits; }

// The word of each place, as a sort takes it. Without `rows`, the places are the rows.
Task<HeapArray> write_words(const physical::SortWord& word, HeapArray rows, u32 count, Gpu& gpu) {
  const u32 each = bits_of(word) > 32 ? 2 : 1;
  const HeapArray words = gpu.allocate(u64{count} * each);
  if (word.fields.empty()) co_return words;
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("place", count);
  out.line("var row: u32 = place;");
  out.line("if ({} != 0u) {{ row = {}; }}", out.parameter(rows ? 1 : 0),
           out.element(rows ? rows : words, "place"));
  write_code(out, words, each, "place", {write_sort_word(out, word, "row"), true});
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return words;
}

// Flags the first place, and each at which these bits of the word change.
Task<Done> flag_changes(const SortItems& words, u64 bits, const HeapArray& flags, Gpu& gpu) {
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  out.line("let more: u32 = {};", out.parameter(words.bits > 32 ? 1 : 0));
  out.open_grid_loop("place", words.count);
  out.line(R"(
let own: u32 = {0} + (place << more);
let before: u32 = {0} + ((max(place, 1u) - 1u) << more);
let changes: u32 = ((heap[own] ^ heap[before]) & {1}) | ((heap[own + more] ^ heap[before + more]) & {2});)",
           out.parameter(words.keys->first), out.parameter(static_cast<u32>(bits)),
           out.parameter(static_cast<u32>(bits >> 32)));
  out.line("if (changes != 0u || place == 0u) {{ {} = 1u; }}", out.element(flags, "place"));
  out.close();
  return gpu.run(std::move(out).finish());
}

Task<Runs> runs_of(HeapArray flags, u32 count, Gpu& gpu) {
  co_await prefix_sums(flags, count, gpu);
  const Runs runs{flags, gpu.allocate(u64{count} + 1)};
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  const std::string end = out.parameter(count);
  out.open_grid_loop("place", count + 1);
  const std::string run = out.load(flags, "place");
  const std::string next = out.load(flags, "min(place + 1u, " + end + ")");
  out.line("if ({} != {} || place == {}) {{ {} = place; }}", run, next, end,
           out.element(runs.starts, run));
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_return runs;
}

// `first` has the first word of each place.
Task<Runs> find_runs(std::span<const physical::SortWord> words, const SortItems& first,
                     bool of_peers, Gpu& gpu) {
  HeapArray flags = co_await zeros(u64{first.count} + 1, gpu);
  for (const physical::SortWord& word : words) {
    const u64 bits = of_peers ? ~u64{0} : word.partition_bits;
    SortItems own = first;
    if (&word != words.data()) {
      if (bits == 0) break;
      own.bits = bits_of(word);
      own.keys = co_await write_words(word, first.values, first.count, gpu);
    }
    co_await flag_changes(own, own.bits == 0 ? 0 : bits >> word.free_bits, flags, gpu);
  }
  co_return co_await runs_of(std::move(flags), first.count, gpu);
}

}  // namespace

Code write_own_code(KernelWriter& out, const Column& column, const std::string& row) {
  Code code = load_code(out, own_codes(column), code_words(column.encoding()) == 2, row);
  code.null = write_is_code(out, code, column.encoding().null_code);
  return code;
}

std::string write_sort_word(KernelWriter& out, const physical::SortWord& word,
                            const std::string& row) {
  std::string whole = "widen(0u)";
  for (const physical::SortField& field : word.fields) {
    const Code code = write_own_code(out, *field.column, row);
    std::string number = code.as_w64();
    if (field.has_both_zeros) {
      number = fmt::format("add64({}, widen(u32({})))", number,
                           write_is_code(out, code, field.negative_zero));
    }
    const std::string offset = out.wide_parameter(field.offset);
    number =
        fmt::format("add64({}, mul64({}, {}))", offset, out.wide_parameter(field.factor), number);
    if (field.has_nulls) number = choose(code.null, out.wide_parameter(field.of_null), number);
    // The first two shifts drop the bits that other words have.
    const int spare = 64 - bits_in(field.mask);
    const std::string up = out.parameter(static_cast<u32>(spare - field.from));
    const std::string down = out.parameter(static_cast<u32>(spare));
    whole = out.let("w64",
                    fmt::format("xor64({}, shl64(shr64(shl64({}, {}), {}), {}))", whole, number, up,
                                down, out.parameter(static_cast<u32>(field.to - word.free_bits))));
  }
  return whole;
}

Task<Ordered> order_rows(const Ordering& ordering, Gpu& gpu) {
  const std::vector<physical::SortWord> words =
      physical::sort_words(ordering.columns, ordering.partitioning.value_or(0));
  SortItems sorted{.count = ordering.rows};
  for (size_t index = words.size(); index-- > 0;) {
    sorted.bits = bits_of(words[index]);
    sorted.keys = nullptr;
    sorted.keys = co_await write_words(words[index], sorted.values, sorted.count, gpu);
    sorted = co_await sort_items(std::move(sorted), gpu);
  }
  Ordered ordered{sorted.values, sorted.count};
  if (!ordering.partitioning) co_return ordered;
  ordered.partitions = co_await find_runs(words, sorted, false, gpu);
  ordered.peers = ordered.partitions;
  if (ordering.with_peers) ordered.peers = co_await find_runs(words, sorted, true, gpu);
  co_return ordered;
}

}  // namespace sluice::gpu
