#include "gpu/group_strategy.h"

#include <algorithm>

#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {
namespace {

using Kind = GroupStrategy::Kind;

// One for each bank of workgroup memory.
constexpr u32 kLaneCopies = 32;
constexpr u32 kWidestRecord = 512;
// A key word's top bit is set, so that zero can mean a free slot.
constexpr int kKeyWordBits = 31;

// The table is cleared and searched in full, which must stay small beside the scan.
u64 most_direct_slots(u32 rows) { return std::min(u64{1} << 26, (u64{4} * rows) + (u64{1} << 17)); }

u32 rows_per_workgroup(u32 rows, const Limits& limits) {
  return ceil_div(ceil_div(rows, kRowGroupRows), limits.compute_units) * kRowGroupRows;
}

// At half full or less, a hash table can always take every row's key.
void size_hash_table(GroupStrategy& strategy, u64 slots, u32 rows) {
  const u64 enough = std::bit_ceil(2 * u64{std::max(rows, 2U)});
  strategy.global_slots = static_cast<u32>(std::min(std::bit_ceil(slots), enough));
  strategy.global_probes = strategy.global_slots == enough ? strategy.global_slots : 128;
}

// Sizes are powers of two where they can be, so that a few more groups reuse the kernel.
bool fit_private_table(GroupStrategy& strategy, const plan::GroupProgram& program, u32 rows,
                       u32 room) {
  for (u32 copies = kLaneCopies; copies != 0; copies /= 2) {
    const RecordLayout layout(program, rows / copies, 0);
    const u32 fitting = (room / (layout.words * copies)) & ~1U;
    if (strategy.global_slots > fitting) continue;
    strategy.kind = copies == kLaneCopies ? Kind::LaneCopies : Kind::PrivateTable;
    strategy.copies = copies;
    strategy.local = layout;
    strategy.local_slots = std::min(std::bit_ceil(std::max(strategy.global_slots, 2U)), fitting);
    return true;
  }
  return false;
}

void fit_cache(GroupStrategy& strategy, const plan::GroupProgram& program,
               const plan::Estimate& estimate, u32 rows, u32 room) {
  strategy.local = RecordLayout(program, rows, strategy.key_words());
  strategy.local_slots = std::bit_floor(room / strategy.local.words);
  if (strategy.local_slots < 2) throw Refusal{"a group's totals do not fit workgroup memory"};
  // Statistics describe the whole table, and a filter can make any key hot.
  const bool uniform = program.scan.filters.empty() &&
                       estimate.groups > 16.0 * strategy.local_slots &&
                       estimate.hottest_share < 1.0 / strategy.local_slots;
  strategy.kind = uniform ? Kind::GlobalTable : Kind::HotKeyCache;
}

// One large table leaves room for one workgroup, which should then be large; wide records need
// the registers of fewer threads.
u32 threads_for(const GroupStrategy& strategy, const Limits& limits) {
  const u64 local_bytes = u64{4} * strategy.local_slots * strategy.copies * strategy.local.words;
  u32 threads = 4 * local_bytes > limits.workgroup_bytes ? 1024 : 512;
  if (strategy.global.words > 16) threads = 512;
  if (strategy.global.words > 48 || strategy.kind == Kind::Registers ||
      strategy.kind == Kind::GlobalTable)
    threads = 256;
  return std::min(threads, limits.workgroup_threads);
}

}  // namespace

GroupStrategy choose_strategy(const plan::GroupProgram& program, const plan::Estimate& estimate,
                              const Limits& limits) {
  const u32 rows = program.scan.rows;
  GroupStrategy strategy;
  if (const auto slots = program.slots(most_direct_slots(rows))) {
    strategy.global_slots = static_cast<u32>(*slots);
  } else {
    strategy.packing.emplace(program.keys, kKeyWordBits);
    size_hash_table(strategy, std::max<u64>(static_cast<u64>(2 * estimate.groups), 1024), rows);
  }
  strategy.global = RecordLayout(program, rows, strategy.packing ? strategy.key_words() : 0);
  if (strategy.global.words > kWidestRecord)
    throw Refusal{"the query has too many aggregates for one kernel"};
  if (!limits.wide_atomics && std::ranges::any_of(strategy.global.cells, &Cell::is_wide_max)) {
    throw Refusal{"min and max of 64-bit codes need 64-bit atomics"};
  }

  const u32 local_rows = rows_per_workgroup(rows, limits);
  const u32 room = (limits.workgroup_bytes / 4) - staging_words(limits);
  if (strategy.packing || !fit_private_table(strategy, program, local_rows, room)) {
    fit_cache(strategy, program, estimate, local_rows, room);
  } else if (program.keys.empty()) {
    strategy.kind = Kind::Registers;
  }
  strategy.threads = threads_for(strategy, limits);
  strategy.registers = RecordLayout(program, local_rows / strategy.threads, 0);
  return strategy;
}

void grow_table(GroupStrategy& strategy, u32 rows) {
  size_hash_table(strategy, u64{16} * strategy.global_slots, rows);
}

std::string_view GroupStrategy::name() const {
  if (packing) return "hash-table";
  switch (kind) {
    case Kind::Registers: return "registers";
    case Kind::LaneCopies: return "lane-copies";
    case Kind::PrivateTable: return "private-table";
    case Kind::HotKeyCache: return "hot-key-cache";
    default: return "global-table";
  }
}

std::string GroupStrategy::reason() const {
  if (kind == Kind::Registers)
    return "Each thread totals its rows in registers, so no row costs an atomic.";
  if (kind == Kind::LaneCopies) {
    return fmt::format("{} slots fit workgroup memory once for each lane, so no skew can contend.",
                       global_slots);
  }
  const std::string_view runs =
      combines_runs() ? ", and a repeated key is combined in registers first" : "";
  if (kind == Kind::PrivateTable) {
    return fmt::format("{} slots fit workgroup memory in {} copies{}.", global_slots, copies, runs);
  }
  const std::string table = packing ? "The keys' range is too wide to index, so they are hashed"
                                    : fmt::format("{} slots exceed workgroup memory", global_slots);
  if (kind == Kind::HotKeyCache)
    return fmt::format("{}; workgroup memory caches {} keys{}.", table, local_slots, runs);
  return fmt::format("{}; no key is hot, so rows update the global table directly.", table);
}

}  // namespace sluice::gpu
