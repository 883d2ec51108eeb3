#include "gpu/relations/build.h"

#include <atomic>

#include "gpu/relations/arrays.h"
#include "gpu/relations/probe.h"
#include "gpu/relations/sort.h"

namespace sluice::gpu {
namespace {

// Clearing and ranking this many bits costs about what hashing a row does.
constexpr u64 kBitsForEachRow = 512;

std::optional<u64> bitmap_slots(const RowProgram& keys) {
  return physical::slots_of(
      keys.operands, std::clamp<u64>(kBitsForEachRow * keys.scan.rows, 1 << 20, kNoEntry - 64));
}

// A loop over the live rows, each of which is `row`.
KernelCall write_key_kernel(const RowProgram& program, const KeyIndex& index,
                            Binding::Access access,
                            const std::function<void(KernelWriter&, const IndexKey&)>& with_key,
                            const Limits& limits) {
  KernelWriter out(kLeastThreads, limits, staging_words(program.scan, limits));
  out.bind_heap(access);
  ScanLoop loop(out, program.scan, index.kind == KeyIndex::Kind::HashTable);
  ScanWriter scan(out, loop, program.scan);
  const auto live = [&] {
    IndexKey key;
    std::string error = "false";
    for (const physical::Operand& operand : program.operands) {
      const bool takes_null = index.keys[key.codes.size()].nulls_are_equal;
      const Code& code = key.codes.emplace_back(scan.code(operand));
      if (!takes_null) key.exists = both(key.exists, negated(code.null));
      error = either(error, code.error);
    }
    out.line("let row: u32 = first_row + r;");
    scan.fail_or(error, [&] { with_key(out, key); });
  };
  loop.write_in_any_order({.row = [&] { scan.if_live(live); }});
  return std::move(out).finish();
}

void write_repeat(KernelWriter& out, const HeapArray& repeats) {
  out.line("if (atomic_load({0}) == 0u) {{ atomic_store({0}, 1u); }}", out.element(repeats, "0u"));
}

void write_bit(KernelWriter& out, const KeyIndex& index, const IndexKey& key,
               const HeapArray& repeats) {
  const std::string slot = write_slot(out, index, key);
  const std::string word = out.element(index.table, slot + (repeats ? " / 32u * 2u" : " / 32u"));
  out.open("if ({})", key.exists);
  out.line("let bit: u32 = 1u << ({} % 32u);\nvar held: u32 = atomic_load({});", slot, word);
  out.line("if ((held & bit) == 0u) {{ {}atomic_or({}, bit); }}", repeats ? "held = " : "", word);
  if (repeats) {
    out.open("if ((held & bit) != 0u)");
    write_repeat(out, repeats);
    out.close();
  }
  out.close();
}

// A claim may fail though the slot is free, and is then tried again.
void write_claim(KernelWriter& out, const KeyIndex& index, const IndexKey& key,
                 const HeapArray& repeats) {
  const std::string slot = write_slot(out, index, key);
  out.line("var searching: bool = {};\nvar probe: u32 = 0u;", key.exists);
  out.open("while (searching)");
  out.line(
      "var held: u32 = atomic_load({0});\nif (held == 0u) {{ held = atomic_claim({0}, row + 1u); "
      "}}",
      out.element(index.table, slot));
  out.line("searching = held != row + 1u;");
  out.open("if (searching && held != 0u)");
  out.open("if ({})", write_has_key(out, index, key, "(held - 1u)"));
  out.line("searching = false;");
  if (repeats) write_repeat(out, repeats);
  out.close();
  out.line("probe++;\n{0} = ({0} + probe) & {1};", slot, out.parameter(index.slots - 1));
  out.close();
  out.close();
}

// For a unique key, each rank's row. Otherwise each row's number, with `rows` for one without.
Task<HeapArray> number_rows(const RowProgram& keys, const KeyIndex& index, bool is_unique,
                            Gpu& gpu) {
  const HeapArray numbers = gpu.allocate(keys.scan.rows);
  const auto note = [&](KernelWriter& out, const IndexKey& key) {
    const std::string number = write_number(out, index, key);
    const std::string rows = out.parameter(keys.scan.rows);
    out.open("if ({} == 0u)", out.parameter(is_unique ? 1 : 0));
    out.line("{} = min({}, {});", out.element(numbers, "row"), number, rows);
    out.otherwise();
    out.line("if ({0} < {1}) {{ {2} = row; }}", number, rows, out.element(numbers, number));
    out.close();
  };
  co_await gpu.run(write_key_kernel(keys, index, Binding::Access::Write, note, gpu.limits()));
  co_return numbers;
}

Task<Done> group_rows(HeapArray numbers, u32 rows, KeyIndex& index, Gpu& gpu) {
  SortItems sorted{.keys = std::move(numbers), .count = rows, .bits = bits_in(rows)};
  sorted = co_await sort_items(std::move(sorted), gpu);
  index.rows = sorted.values;
  index.ranges = gpu.allocate(2 * (u64{rows} + 1));
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Write);
  const std::string last = out.parameter(rows - 1);
  out.open_grid_loop("i", rows);
  const std::string own = out.load(sorted.keys, "i");
  const std::string before = out.load(sorted.keys, "max(i, 1u) - 1u");
  const std::string after = out.load(sorted.keys, "min(i + 1u, " + last + ")");
  out.line("if (i == 0u || {} != {}) {{ {} = i; }}", own, before,
           out.element(index.ranges, "2u * " + own));
  out.line("if (i == {} || {} != {}) {{ {} = i + 1u; }}", last, own, after,
           out.element(index.ranges, "2u * " + own + " + 1u"));
  out.close();
  co_return co_await gpu.run(std::move(out).finish());
}

KeyIndex empty_index(const RowProgram& keys, const Indexing& wanted) {
  static std::atomic<u64> next_age = 0;
  KeyIndex index{.age = next_age++};
  const std::optional<u64> bits = bitmap_slots(keys);
  for (const physical::Operand& key : keys.operands) {
    index.keys.push_back({key.encoding, wanted.nulls_are_equal[index.keys.size()],
                          bits ? nullptr : own_codes(*keys.scan.leaves[key.leaf.value()].column)});
  }
  if (bits) {
    index.kind = wanted.finds_rows ? KeyIndex::Kind::RankedBitmap : KeyIndex::Kind::Bitmap;
    index.slots = static_cast<u32>(*bits);
    return index;
  }
  // While a table fits the cache it is kept emptier, so that most misses end at their first slot.
  constexpr u64 kCachedSlots = u64{1} << 20;
  const u64 rows = std::max(keys.scan.rows, 1U);
  index.kind = KeyIndex::Kind::HashTable;
  index.slots =
      static_cast<u32>(std::bit_ceil(std::max(2 * rows, std::min(16 * rows, kCachedSlots))));
  return index;
}

}  // namespace

bool fits_bitmap(const RowProgram& keys) { return bitmap_slots(keys).has_value(); }

Task<std::shared_ptr<const KeyIndex>> build_index(const RowProgram& keys, Indexing wanted,
                                                  Gpu& gpu) {
  const auto made = std::make_shared<KeyIndex>(empty_index(keys, wanted));
  KeyIndex& index = *made;
  const bool hashes = index.kind == KeyIndex::Kind::HashTable;
  const bool ranks = index.kind == KeyIndex::Kind::RankedBitmap;
  const u64 bitmap_words = ranks ? ranked_words(index.slots) : ceil_div<u64>(index.slots, 32);
  index.table = co_await zeros(hashes ? index.slots : bitmap_words, gpu);
  if (keys.scan.group_count() == 0) co_return made;
  HeapPlace repeats;
  if (wanted.finds_rows) repeats.array = co_await zeros(1, gpu);
  const auto insert = [&](KernelWriter& out, const IndexKey& key) {
    (hashes ? write_claim : write_bit)(out, index, key, repeats.array);
  };
  co_await run_checked(
      keys, write_key_kernel(keys, index, Binding::Access::Atomic, insert, gpu.limits()), gpu);
  if (!wanted.finds_rows) co_return made;
  if (ranks) co_await rank_bits(index.table, gpu);
  const bool is_unique = co_await read_word(repeats, gpu) == 0;
  if (is_unique && hashes) co_return made;
  HeapArray numbers = co_await number_rows(keys, index, is_unique, gpu);
  if (is_unique) {
    index.rows = std::move(numbers);
  } else {
    co_await group_rows(std::move(numbers), keys.scan.rows, index, gpu);
  }
  co_return made;
}

std::string_view method_of(const KeyIndex& index) {
  if (index.kind != KeyIndex::Kind::HashTable)
    return index.ranges ? "repeated keys, sorted on the device" : "a bitmap on the device";
  return index.ranges ? "repeated keys, hashed and sorted on the device" : "hashed on the device";
}

}  // namespace sluice::gpu
