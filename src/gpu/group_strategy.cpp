#include "gpu/group_strategy.h"

#include <algorithm>

#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {
namespace {

using Kind = GroupStrategy::Kind;

// One for each bank of workgroup memory.
constexpr u32 kLaneCopies = 32;
constexpr u32 kWidestRecord = 512;
// In fewer row groups than this, filling and flushing a cache takes much of the time.
constexpr u32 kBriefestCache = 16;
// A key word's top bit is set, so that zero can mean a free slot.
constexpr int kKeyWordBits = 31;

// Collecting puts a slot number before each record, and that too must fit a buffer.
u64 most_slots(const RecordLayout& layout, const Limits& limits) {
  return (limits.buffer_words() - kHeaderWords) / (layout.words + 1);
}

// The table is cleared and searched in full, which must stay small beside the scan, or beside the
// hash table that would take its place.
u64 most_direct_slots(u32 rows, double groups) {
  const u64 modest = std::max(u64{1} << 26, static_cast<u64>(6 * groups));
  return std::min(modest, (u64{4} * rows) + (u64{1} << 17));
}

// At half full or less, a hash table can always take every row's key.
void size_hash_table(GroupStrategy& strategy, u64 slots, u32 rows, const Limits& limits) {
  const u64 enough = std::bit_ceil(2 * u64{std::max(rows, 2U)});
  strategy.global_slots = static_cast<u32>(std::min(
      {std::bit_ceil(slots), enough, std::bit_floor(most_slots(strategy.global, limits))}));
  strategy.global_probes = strategy.global_slots == enough ? strategy.global_slots : 128;
}

u32 local_rows(const GroupStrategy& strategy) { return strategy.row_groups_each * kRowGroupRows; }

u32 room_for(const physical::GroupProgram& program, const Limits& limits) {
  return (limits.workgroup_bytes / 4) - staging_words(program.scan, limits);
}

// Beyond 48 KiB, workgroup memory is taken from the cache, which large sets need more.
u32 room_beside_sets(const physical::GroupProgram& program, const Limits& limits) {
  constexpr u32 kModestWords = 12 << 10;
  constexpr size_t kLargeSetWords = 4 << 10;
  const bool has_large_set =
      std::ranges::any_of(program.scan.leaves, [](const physical::Leaf& leaf) {
        return leaf.set && leaf.set->codes->words.size() > kLargeSetWords;
      });
  const u32 room = room_for(program, limits);
  return has_large_set ? std::min(room, kModestWords) : room;
}

// Sizes are powers of two where they can be, so that a few more groups reuse the kernel.
bool fit_private_table(GroupStrategy& strategy, const physical::GroupProgram& program,
                       const Limits& limits) {
  for (u32 copies = kLaneCopies; copies != 0; copies /= 2) {
    const u32 room = copies == 1 ? room_for(program, limits) : room_beside_sets(program, limits);
    strategy.set_copies(copies, program, limits);
    const u32 fitting = (room / (strategy.local.words * copies)) & ~1U;
    if (strategy.global_slots > fitting) continue;
    strategy.local_slots = std::min(std::bit_ceil(std::max(strategy.global_slots, 2U)), fitting);
    return true;
  }
  return false;
}

void fit_cache(GroupStrategy& strategy, const physical::GroupProgram& program,
               const physical::Estimate& estimate, const Limits& limits) {
  constexpr double kFewRows = 0.1;
  const u32 room =
      estimate.density < kFewRows ? room_beside_sets(program, limits) : room_for(program, limits);
  const int spare_bits = strategy.packing ? 0 : 32 - bits_in(strategy.global_slots);
  strategy.local =
      RecordLayout(program, local_rows(strategy), strategy.key_words(), limits, spare_bits);
  // Where slots are short, a workgroup takes fewer rows if that saves each record a limb.
  for (u32 fewer = kBriefestCache * 4; fewer >= kBriefestCache; fewer /= 2) {
    if (fewer > strategy.row_groups_each || 2 * estimate.groups * strategy.local.words < room)
      continue;
    RecordLayout layout(program, (fewer - 1) * kRowGroupRows, strategy.key_words(), limits,
                        spare_bits);
    if (layout.words == strategy.local.words) continue;
    strategy.local = std::move(layout);
    strategy.row_groups_each = fewer - 1;
  }
  strategy.local_slots = (room / strategy.local.words) & ~1U;
  if (strategy.local_slots < 2)
    throw Refusal{Guard::Capacity, "a group's totals do not fit workgroup memory"};
  strategy.kind = Kind::HotKeyCache;
}

// Rather than miss a cache often, the rows can be read a few times.
bool split_table(GroupStrategy& strategy, const physical::GroupProgram& program,
                 const Limits& limits) {
  constexpr u32 kMostScans = 6;
  strategy.kind = Kind::SplitTable;
  strategy.local = RecordLayout(program, local_rows(strategy), 0, limits);
  strategy.local_slots = (room_for(program, limits) / strategy.local.words) & ~1U;
  return strategy.scans() <= kMostScans;
}

}  // namespace

// One large table leaves room for one workgroup, which should then be large; wide records need
// the registers of fewer threads.
u32 threads_for(u32 table_words, u32 record_words, const Limits& limits) {
  u32 threads = u64{16} * table_words > limits.workgroup_bytes ? 1024 : 512;
  if (record_words > 16) threads = 512;
  if (record_words > 48) threads = kLeastThreads;
  return std::min(threads, std::bit_floor(limits.workgroup_threads));
}

void GroupStrategy::set_copies(u32 count, const physical::GroupProgram& program,
                               const Limits& limits) {
  kind = count == kLaneCopies ? Kind::LaneCopies : Kind::PrivateTable;
  copies = count;
  // Without keys, the same lane of every subgroup may deliver its totals, all to one copy.
  local = RecordLayout(program, local_rows(*this) / (program.keys.empty() ? 1 : count), 0, limits);
}

void GroupStrategy::set_threads(u32 count, const physical::GroupProgram& program,
                                const Limits& limits) {
  threads = count;
  registers = RecordLayout(program, local_rows(*this) / count, 0, limits);
}

// A slot's words are padded to share a sector of the cache.
u64 words_of(const physical::PairSet& set) {
  return set.is_bitmap ? 8 * ceil_div<u64>(set.slots, 256)
                       : set.slots * std::bit_ceil(set.packing.words);
}

u64 GroupStrategy::seen_words() const {
  u64 words = 0;
  for (const physical::PairSet& set : pair_sets) words += words_of(set);
  return words;
}

std::vector<GroupStrategy> strategies_for(const physical::GroupProgram& program,
                                          const physical::Estimate& estimate,
                                          const Limits& limits) {
  const u32 rows = program.scan.rows;
  GroupStrategy strategy;
  strategy.global = RecordLayout(program, rows, 0, limits);
  if (strategy.global.words > kWidestRecord)
    throw Refusal{Guard::Capacity, "the query has too many aggregates for one kernel"};
  for (const physical::Measure& measure : program.measures) {
    if (measure.kind == physical::MeasureKind::Distinct)
      strategy.pair_sets.emplace_back(program, measure, estimate.density, 32);
  }
  if (strategy.seen_words() > limits.buffer_words())
    throw Refusal{Guard::Capacity, "the values that DISTINCT counts do not fit a buffer"};
  if (const auto slots = program.slots(std::min(most_direct_slots(rows, estimate.groups),
                                                most_slots(strategy.global, limits)))) {
    strategy.global_slots = static_cast<u32>(*slots);
  } else {
    strategy.packing.emplace(program.keys, kKeyWordBits);
    strategy.global = RecordLayout(program, rows, strategy.key_words(), limits);
    size_hash_table(strategy, std::max<u64>(static_cast<u64>(2 * estimate.groups), 1024), rows,
                    limits);
  }

  strategy.row_groups_each = ceil_div(ceil_div(rows, kRowGroupRows), limits.compute_units);
  const bool fits = !strategy.packing && fit_private_table(strategy, program, limits);
  if (!fits) fit_cache(strategy, program, estimate, limits);
  if (program.keys.empty() && fits) strategy.kind = Kind::Registers;

  std::vector<GroupStrategy> strategies(program.keys.empty() ? 1 : 2, strategy);
  if (!program.keys.empty()) {
    strategies[1].kind = Kind::GlobalTable;
    strategies[1].copies = 1;
  }
  if (!fits && !strategy.packing && split_table(strategy, program, limits))
    strategies.push_back(std::move(strategy));
  for (GroupStrategy& each : strategies) {
    const bool has_no_table = each.kind == Kind::Registers || each.kind == Kind::GlobalTable;
    each.set_threads(
        has_no_table ? kLeastThreads : threads_for(each.local_words(), each.global.words, limits),
        program, limits);
  }
  return strategies;
}

std::vector<GroupStrategy> after_overflow(GroupStrategy strategy, u32 rows, const Limits& limits) {
  constexpr u32 kWays = 4;
  const u32 slots = strategy.global_slots;
  size_hash_table(strategy, u64{16} * slots, rows, limits);
  if (strategy.global_slots > slots) return {strategy};

  // With a partition for each row, only keys of one hash are left together.
  const auto [index, count] = strategy.partition;
  if (count >= rows)
    throw Refusal{Guard::Capacity, "too many keys share a hash for the device's table"};
  std::vector<GroupStrategy> parts(kWays, strategy);
  for (u32 way = 0; way < kWays; ++way)
    parts[way].partition = {index + (way * count), kWays * count};
  return parts;
}

std::string_view GroupStrategy::name() const {
  if (packing) return "hash-table";
  switch (kind) {
    case Kind::Registers: return "registers";
    case Kind::LaneCopies: return "lane-copies";
    case Kind::PrivateTable: return "private-table";
    case Kind::SplitTable: return "split-table";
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
  if (kind == Kind::SplitTable) {
    return fmt::format("{} slots take {} scans, each with a range of them in workgroup memory{}.",
                       global_slots, scans(), runs);
  }
  const std::string table = packing ? "The keys' range is too wide to index, so they are hashed"
                                    : fmt::format("{} slots exceed workgroup memory", global_slots);
  if (kind == Kind::HotKeyCache)
    return fmt::format("{}; workgroup memory caches {} keys{}.", table, local_slots, runs);
  return fmt::format("{}; no key is hot, so rows update the global table directly.", table);
}

}  // namespace sluice::gpu
