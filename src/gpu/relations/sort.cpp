// A pass sorts by one byte of the keys, from the lowest, in two launches:
//
//   count    Each workgroup counts the digits of its chunk, and adds them to those of its band of
//            chunks. So a few loads tell a chunk where each of its digits goes.
//   scatter  It then takes the chunk a tile at a time, orders the tile in workgroup memory, and
//            writes each digit's items as one run.
//
// A tile is ranked by counters that each thread has to itself, as in Merrill and Grimshaw's radix
// sort. That takes no atomic and no subgroup operation, and so the same time at any skew. Ranking
// by a warp's votes was 8% slower on an H100.
#include "gpu/relations/sort.h"

#include <algorithm>
#include <array>

#include "gpu/kernels/select_kernels.h"
#include "gpu/relations/arrays.h"

namespace sluice::gpu {
namespace {

constexpr u32 kDigits = 256;
constexpr u32 kBandChunks = 32;
static_assert(kDigits == kLeastThreads, "each thread looks after one digit");

// One word of every item: that of item i is the heap's word `first + i * stride`.
struct Plane {
  u32 first = 0;
  u32 stride = 0;  // Zero stands for the items' numbers.
};

// The key's low word, the value, and any high word.
using Planes = std::array<Plane, 3>;

// Between passes a key's words lie apart, so that a count reads only one of them.
Planes planes_of(const SortItems& items, bool apart) {
  const u32 keys = items.keys->first;
  const u32 stride = items.bits > 32 && !apart ? 2 : 1;
  return {Plane{keys, stride}, items.values ? Plane{items.values->first, 1} : Plane{},
          Plane{keys + (apart ? items.count : 1), stride}};
}

struct SortPass {
  Planes from;  // The digit is in the first.
  Planes to;
  u32 index = 0;
};

class RadixSort {
 public:
  RadixSort(const SortItems& items, Gpu& gpu)
      : limits_(gpu.limits()),
        count_(items.count),
        planes_(items.bits > 32 ? 3 : 2),
        passes_(ceil_div(static_cast<u32>(items.bits), 8U)),
        given_(planes_of(items, false)),
        // Odd, so that threads which read neighbouring runs use different banks.
        thread_items_(limits_.workgroup_bytes >= (32 << 10) ? 15 : 11),
        tile_items_(thread_items_ * kLeastThreads),
        // Twelve divides evenly among however many workgroups a compute unit holds.
        chunk_items_(tile_items_ * ceil_div(ceil_div(count_, tile_items_),
                                            std::clamp(12 * limits_.compute_units, 48U, 2048U))),
        chunks_(ceil_div(count_, chunk_items_)),
        bands_(ceil_div(chunks_, kBandChunks)),
        chunk_counts_(gpu.allocate(u64{chunks_} * kDigits)),
        band_counts_(gpu.allocate(u64{passes_} * bands_ * kDigits)) {}

  [[nodiscard]] u32 passes() const { return passes_; }

  // Clears the bands' counts, and looks for two keys that are out of order.
  [[nodiscard]] KernelCall write_start() const {
    KernelWriter out(kLeastThreads, limits_);
    out.bind_heap(Binding::Access::Write);
    out.bind("disorder", Scratch::Disorder, Binding::Access::Atomic);
    out.open_grid_loop("i", band_counts_->words);
    out.line("{} = 0u;", out.element(band_counts_, "i"));
    out.close();
    out.line("let more: u32 = {};", out.parameter(planes_ - 2));
    out.open_grid_loop("i", count_ - 1);
    out.line(R"(
let at: u32 = {} + (i << more);
let key: w64 = wide(heap[at], heap[at + more]);
if (below64(wide(heap[at + more + 1u], heap[at + 2u * more + 1u]), key)) {{
  if (atomic_load(disorder[0]) == 0u) {{ atomic_store(disorder[0], 1u); }}
  break;
}})",
             out.parameter(given_[0].first));
    out.close();
    return std::move(out).finish();
  }

  [[nodiscard]] KernelCall write_count(const SortPass& pass) const {
    constexpr u32 kCopies = 8;  // Of each counter, so that a hot digit is spread over banks.
    KernelWriter out(kLeastThreads, limits_);
    out.bind_heap(Binding::Access::Atomic);
    out.add_workgroup_array("counts", kCopies * kDigits);
    open_chunk(out, pass);
    out.open_shared_loop("i", fmt::format("{}u", kCopies * kDigits));
    out.line("atomic_store(counts[i], 0u);");
    out.close();
    const std::string plane = out.parameter(pass.from[0].first);
    out.line(R"(
barrier();
for (var tile: u32 = first + local_index; tile < end; tile += {0}u) {{
  var words: array<u32, {1}>;
  unrolled for (var r: u32 = 0u; r < {1}u; r++) {{
    words[r] = atomic_peek(heap[{4} + min(tile + r * {2}u, end - 1u) * {5}]);
  }}
  unrolled for (var r: u32 = 0u; r < {1}u; r++) {{
    let counter: u32 = ((words[r] >> shift) & 255u) * {3}u + local_index % {3}u;
    if (tile + r * {2}u < end) {{ atomic_add(counts[counter], 1u); }}
  }}
}}
barrier();
var total: u32 = 0u;
for (var i: u32 = 0u; i < {3}u; i++) {{ total += atomic_load(counts[local_index * {3}u + i]); }}
barrier();)",
             tile_items_, thread_items_, kLeastThreads, kCopies, plane,
             out.parameter(pass.from[0].stride));
    out.line("atomic_store({}, total);", chunk_count(out, "chunk"));
    out.line("atomic_add({}, total);", band_count(out, pass, "band"));
    out.close();
    return std::move(out).finish(chunks_);
  }

  [[nodiscard]] KernelCall write_scatter(const SortPass& pass) const {
    KernelWriter out(kLeastThreads, limits_);
    out.bind_heap(Binding::Access::Write);
    out.add_workgroup_array("slots", tile_items_, false);
    out.add_workgroup_array("next_places", kDigits, false);  // Of each digit's next item.
    out.add_workgroup_array("offsets", kDigits, false);      // From a slot to its place, by digit.
    out.line("let planes: u32 = {};", out.parameter(planes_));
    open_chunk(out, pass);
    write_first_places(out, pass);
    out.line("var words: array<u32, {0}>;\nvar tags: array<u32, {0}>;", thread_items_);
    write_loads(out, pass.from, "0u", "first");
    out.open("for (var tile: u32 = first; tile < end; tile += {}u)", tile_items_);
    write_ranking(out);
    out.open("for (var plane: u32 = 0u; plane < planes; plane++)");
    out.line("barrier();");
    open_slots(out);
    out.line("slots[slot] = words[r];");
    out.close();
    // The next words are on their way while these are written.
    out.line("let after: u32 = select(plane + 1u, 0u, plane + 1u == planes);");
    write_loads(out, pass.from, "after",
                fmt::format("select(tile, tile + {}u, after == 0u)", tile_items_));
    out.line("barrier();");
    const auto [to, stride] = write_plane(out, pass.to, "plane");
    open_slots(out);
    out.line("let place: u32 = offsets[tags[r] & 255u] + slot;");
    out.line("if (tile + slot < end) {{ heap[{} + place * {}] = slots[tags[r] >> 8u]; }}", to,
             stride);
    out.close();
    out.close();
    out.line("barrier();");
    out.close();
    out.close();
    write_copy_if_ordered(out, pass);
    return std::move(out).finish(chunks_);
  }

 private:
  // Ordered keys have no chunks. WGSL allows a barrier under a condition only if it comes from a
  // buffer that the launch cannot write, which is why this one is not in the heap.
  void open_chunk(KernelWriter& out, const SortPass& pass) const {
    out.bind("disorder", Scratch::Disorder, Binding::Access::Read);
    out.line("let shift: u32 = {};", out.parameter(pass.index % 4 * 8));
    out.line("let count: u32 = {};", out.parameter(count_));
    out.open("for (var chunk: u32 = group_index; chunk < {} * disorder[0]; chunk += group_count)",
             out.parameter(chunks_));
    out.line("let first: u32 = chunk * {0};\nlet end: u32 = min(first + {0}, count);",
             out.parameter(chunk_items_));
    out.line("let band: u32 = chunk / {}u;", kBandChunks);
  }

  // Both are of the thread's digit.
  [[nodiscard]] std::string chunk_count(KernelWriter& out, std::string_view chunk) const {
    return out.element(chunk_counts_, fmt::format("{} * {}u + local_index", chunk, kDigits));
  }
  [[nodiscard]] std::string band_count(KernelWriter& out, const SortPass& pass,
                                       std::string_view band) const {
    const std::string bands_before = out.parameter(pass.index * bands_);
    return out.element(band_counts_,
                       fmt::format("({} + {}) * {}u + local_index", bands_before, band, kDigits));
  }

  void write_first_places(KernelWriter& out, const SortPass& pass) const {
    out.line("var in_all: u32 = 0u;\nvar earlier: u32 = 0u;");
    out.open("for (var i: u32 = 0u; i < {}; i++)", out.parameter(bands_));
    out.line("let in_band: u32 = {};", band_count(out, pass, "i"));
    out.line("in_all += in_band;\nearlier += select(0u, in_band, i < band);");
    out.close();
    out.line("for (var i: u32 = band * {}u; i < chunk; i++) {{ earlier += {}; }}", kBandChunks,
             chunk_count(out, "i"));
    out.line("next_places[local_index] = earlier + {};", write_prefix_sum(out, "in_all").before);
  }

  // A loop over the thread's slots of a tile. Neighbouring threads have neighbouring ones.
  void open_slots(KernelWriter& out) const {
    out.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", thread_items_);
    out.line("let slot: u32 = r * {}u + local_index;", kLeastThreads);
  }

  // Returns the names of a plane's first word and stride.
  static std::array<std::string, 2> write_plane(KernelWriter& out, const Planes& planes,
                                                std::string_view which) {
    const auto pick = [&](u32 Plane::* field) {
      std::string value = out.parameter(planes[0].*field);
      for (size_t i = 1; i < planes.size(); ++i)
        value = choose(fmt::format("{} == {}u", which, i), out.parameter(planes[i].*field), value);
      return out.let("u32", value);
    };
    return {pick(&Plane::first), pick(&Plane::stride)};
  }

  void write_loads(KernelWriter& out, const Planes& planes, std::string_view which,
                   const std::string& tile) const {
    const auto [from, stride] = write_plane(out, planes, which);
    const std::string start = out.let("u32", tile);
    open_slots(out);
    out.line("words[r] = {} + slot;", start);
    out.line("if ({1} != 0u && words[r] < end) {{ words[r] = heap[{0} + words[r] * {1}]; }}", from,
             stride);
    out.close();
  }

  // A tag is an item's digit, and above it the slot that the item came in. This leaves `tags` in
  // the order of their digits, and sets `offsets`. Slots past the end take the last digit.
  void write_ranking(KernelWriter& out) const {
    open_slots(out);
    out.line(
        "slots[slot] = select(255u, (words[r] >> shift) & 255u, tile + slot < end) | "
        "(slot << 8u);");
    out.close();
    out.line("barrier();");
    out.open("for (var nibble: u32 = 0u; nibble < 8u; nibble += 4u)");
    write_split(out);
    out.close();
    open_slots(out);
    out.line(R"(
tags[r] = slots[slot];
let digit: u32 = tags[r] & 255u;
if (slot == 0u || (slots[max(slot, 1u) - 1u] & 255u) != digit) {{
  offsets[digit] = next_places[digit] - slot;
}})");
    out.close();
    out.line("barrier();");
    open_slots(out);
    out.line(R"(
let digit: u32 = tags[r] & 255u;
if (slot == {0}u || (slots[min(slot + 1u, {0}u)] & 255u) != digit) {{
  next_places[digit] = offsets[digit] + slot + 1u;
}})",
             tile_items_ - 1);
    out.close();
  }

  // Orders the tags in `slots` by four bits. A thread counts a run of them in sixteen 4-bit fields.
  // For the prefix sum, those widen to eight pairs: value v in the low half of a word, and v + 8 in
  // the high. The pairs borrow `slots`, with a gap after every 32 to keep threads in their banks.
  void write_split(KernelWriter& out) const {
    out.line(R"(
var seen: w64 = widen(0u);
unrolled for (var r: u32 = 0u; r < {0}u; r++) {{
  let tag: u32 = slots[local_index * {0}u + r];
  let field: u32 = ((tag >> nibble) & 15u) * 4u;
  tags[r] = tag | ((low(shr64(seen, field)) & 15u) << 20u);
  seen = add64(seen, shl64(widen(1u), field));
}}
barrier();
let column: u32 = local_index + local_index / 32u;
unrolled for (var v: u32 = 0u; v < 8u; v++) {{
  slots[v * {1}u + column] = ((low(seen) >> (4u * v)) & 15u) | (((high(seen) >> (4u * v)) & 15u) << 16u);
}}
barrier();
let row: u32 = local_index * 8u + local_index / 4u;
var pairs: array<u32, 8>;
var own: u32 = 0u;
unrolled for (var v: u32 = 0u; v < 8u; v++) {{
  pairs[v] = own;
  own += slots[row + v];
}})",
             thread_items_, kLeastThreads + (kLeastThreads / 32));
    const PrefixSum sums = write_prefix_sum(out, "own");
    out.line(R"(
unrolled for (var v: u32 = 0u; v < 8u; v++) {{ slots[row + v] = pairs[v] + {2} + ({3} << 16u); }}
barrier();
unrolled for (var r: u32 = 0u; r < {0}u; r++) {{
  let value: u32 = (tags[r] >> nibble) & 15u;
  tags[r] += (slots[value % 8u * {1}u + column] >> (value / 8u * 16u)) << 20u;
}}
barrier();
unrolled for (var r: u32 = 0u; r < {0}u; r++) {{ slots[tags[r] >> 20u] = tags[r] & 0xfffffu; }}
barrier();)",
             thread_items_, kLeastThreads + (kLeastThreads / 32), sums.before, sums.total);
  }

  // No pass has moved ordered keys, so the last one takes them from where they were given.
  void write_copy_if_ordered(KernelWriter& out, const SortPass& pass) const {
    Planes given = given_;
    if (pass.index >= 4) std::swap(given[0], given[2]);
    out.open("for (var plane: u32 = 0u; plane < {} && disorder[0] == 0u; plane++)",
             out.parameter(pass.index + 1 == passes_ ? planes_ : 0));
    const auto [from, from_stride] = write_plane(out, given, "plane");
    const auto [to, to_stride] = write_plane(out, pass.to, "plane");
    out.line(R"(
if ({0} != {2} || {1} == 0u) {{
  for (var i: u32 = group_index * {4}u + local_index; i < count; i += group_count * {4}u) {{
    var word: u32 = i;
    if ({1} != 0u) {{ word = heap[{0} + i * {1}]; }}
    heap[{2} + i * {3}] = word;
  }}
}})",
             from, from_stride, to, to_stride, kLeastThreads);
    out.close();
  }

  const Limits& limits_;
  u32 count_;
  u32 planes_;
  u32 passes_;
  Planes given_;
  u32 thread_items_;
  u32 tile_items_;
  u32 chunk_items_;
  u32 chunks_;
  u32 bands_;
  HeapArray chunk_counts_;
  HeapArray band_counts_;  // For each pass.
};

// By the bytes from `lowest` up.
Task<SortItems> sort_by_bytes(SortItems items, u32 lowest, Gpu& gpu) {
  const RadixSort sort(items, gpu);
  SortItems spare = items;
  spare.keys = gpu.allocate(u64{items.count} * (items.bits > 32 ? 2 : 1));
  spare.values = nullptr;
  gpu.reserve_zeros(Scratch::Disorder, 1);
  for (u32 index = lowest; index < sort.passes(); ++index) {
    if (!spare.values) spare.values = gpu.allocate(items.count);
    SortPass pass{planes_of(items, index != lowest), planes_of(spare, index + 1 != sort.passes()),
                  index};
    if (index >= 4) {
      std::swap(pass.from[0], pass.from[2]);
      std::swap(pass.to[0], pass.to[2]);
    }
    KernelCall count = sort.write_count(pass);
    KernelCall scatter = sort.write_scatter(pass);
    if (index == lowest) {
      gpu.compile_ahead(scatter.source);
      gpu.compile_ahead(count.source);
      co_await gpu.run(sort.write_start());
    }
    co_await gpu.run(std::move(count));
    co_await gpu.run(std::move(scatter));
    std::swap(items, spare);
  }
  co_return items;
}

// Orders each short run of items whose keys differ only below `low_bits`: an item counts the
// neighbours that it must pass. A longer run is copied, and sets `unfinished` if it is out of
// order.
KernelCall write_short_runs(const SortItems& from, const SortItems& to, u32 low_bits,
                            const HeapArray& unfinished, const Limits& limits) {
  constexpr u32 kLongestRun = 32;
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Write);
  out.line("let keys: u32 = {};\nlet shift: u32 = {};\nlet count: u32 = {};",
           out.parameter(from.keys->first), out.parameter(low_bits), out.parameter(from.count));
  out.open_grid_loop("i", from.count);
  out.line(R"(
let key: w64 = wide(heap[keys + 2u * i], heap[keys + 2u * i + 1u]);
var place: u32 = i;
var length: u32 = 1u;
for (var j: u32 = i + 1u; j < count && length <= {0}u; j++) {{
  let later: w64 = wide(heap[keys + 2u * j], heap[keys + 2u * j + 1u]);
  if (!equal64(shr64(later, shift), shr64(key, shift))) {{ break; }}
  place += u32(below64(later, key));
  length++;
}}
let is_early: bool = place != i;
for (var j: u32 = i; j > 0u && length <= {0}u; j--) {{
  let earlier: w64 = wide(heap[keys + 2u * j - 2u], heap[keys + 2u * j - 1u]);
  if (!equal64(shr64(earlier, shift), shr64(key, shift))) {{ break; }}
  place -= u32(below64(key, earlier));
  length++;
}}
if (length > {0}u) {{
  place = i;
  if (is_early) {{ {1} = 1u; }}
}}
{2} = low(key);
{3} = high(key);
{4} = {5};)",
           kLongestRun, out.element(unfinished, "0u"), out.element(to.keys, "2u * place"),
           out.element(to.keys, "2u * place + 1u"), out.element(to.values, "place"),
           out.element(from.values, "i"));
  out.close();
  return std::move(out).finish();
}

// Wide keys seldom tie in as many high bits as their count has and twelve more. So the bytes below
// those can usually do without passes.
u32 bytes_to_skip(const SortItems& items) {
  constexpr u32 kLeastItems = 1 << 16;  // Fewer would not repay the wait to hear how it went.
  const int spare_bits = items.bits - bits_in(items.count) - 12;
  return items.count >= kLeastItems && spare_bits >= 16 ? static_cast<u32>(spare_bits) / 8 : 0;
}

}  // namespace

Task<SortItems> sort_items(SortItems items, Gpu& gpu) {
  if (items.count <= 1 || items.bits == 0) {
    if (items.values) co_return items;
    const HeapPlace numbers{gpu.allocate(items.count)};
    co_await fill(numbers, items.count, 0, 1, gpu);
    items.values = numbers.array;
    co_return items;
  }
  if (const u32 skipped = bytes_to_skip(items); skipped != 0) {
    const SortItems rough = co_await sort_by_bytes(std::move(items), skipped, gpu);
    items = rough;
    items.keys = gpu.allocate(2 * u64{items.count});
    items.values = gpu.allocate(items.count);
    HeapPlace unfinished;
    unfinished.array = co_await zeros(1, gpu);
    co_await gpu.run(write_short_runs(rough, items, 8 * skipped, unfinished.array, gpu.limits()));
    if (co_await read_word(unfinished, gpu) == 0) co_return items;
  }
  co_return co_await sort_by_bytes(std::move(items), 0, gpu);
}

}  // namespace sluice::gpu
