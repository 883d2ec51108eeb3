#include "gpu/shared_strategy.h"

#include <algorithm>

#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {
namespace {

using Kind = GroupStrategy::Kind;
using Member = SharedStrategy::Member;

// Beyond these a kernel is slow to compile, and short of registers.
constexpr size_t kMostMembers = 8;
constexpr u32 kMostRecordWords = 48;
// With fewer, a member would have to combine repeats, which costs more than a scan of its own.
constexpr u32 kLeastCopies = 8;

physical::Scan union_of(std::span<const Member> members) {
  physical::Scan all{.rows = members.front().program->scan.rows, .row_groups = std::vector<u32>()};
  for (const Member& member : members) {
    const physical::Scan& scan = member.program->scan;
    all.leaves.insert(all.leaves.end(), scan.leaves.begin(), scan.leaves.end());
    all.filters.insert(all.filters.end(), scan.filters.begin(), scan.filters.end());
    if (!scan.row_groups) all.row_groups.reset();
    if (!all.row_groups) continue;
    const std::vector<u32> earlier = std::exchange(*all.row_groups, {});
    std::ranges::set_union(earlier, *scan.row_groups, std::back_inserter(*all.row_groups));
  }
  return all;
}

// Columns that share a binding are copied, which would cost what sharing saves. The table, the
// constants and any sets take a binding each.
bool has_bindings(const physical::Scan& scan, const Limits& limits) {
  std::vector<const Column*> columns;
  bool has_sets = false;
  for (const physical::Leaf& leaf : scan.leaves) {
    has_sets |= leaf.set.has_value();
    if (std::ranges::find(columns, leaf.column.get()) == columns.end())
      columns.push_back(leaf.column.get());
  }
  return columns.size() + (has_sets ? 3 : 2) <= limits.bindings;
}

u32 local_words(std::span<const Member> members) {
  u32 words = 0;
  for (const Member& member : members) words += member.strategy.local_words();
  return words;
}

// The largest table gives up copies first.
bool divide_workgroup_memory(SharedStrategy& shared, const Limits& limits) {
  const auto spare_words = [](const Member& member) {
    const GroupStrategy& strategy = member.strategy;
    const bool can_shrink = strategy.kind != Kind::Registers && strategy.copies > kLeastCopies;
    return can_shrink ? strategy.local_words() : 0;
  };
  while (local_words(shared.members) + shared.staging_words > limits.workgroup_bytes / 4) {
    Member& largest = *std::ranges::max_element(shared.members, {}, spare_words);
    if (spare_words(largest) == 0) return false;
    largest.strategy.set_copies(largest.strategy.copies / 2, *largest.program, limits);
  }
  return true;
}

std::optional<SharedStrategy> share(std::vector<Member> members, const Limits& limits) {
  SharedStrategy shared{std::move(members)};
  shared.scan = union_of(shared.members);
  u32 record_words = 0;
  for (const Member& member : shared.members) {
    // It would test rows that it could have skipped.
    if (2 * member.program->scan.group_count() < shared.scan.group_count()) return std::nullopt;
    record_words += member.strategy.global.words;
    shared.staging_words += staging_words(member.program->scan, limits);
  }
  shared.staging_words = std::min(shared.staging_words, 2 * staging_words(shared.scan, limits));
  if (shared.members.size() > kMostMembers || record_words > kMostRecordWords ||
      !has_bindings(shared.scan, limits) || !divide_workgroup_memory(shared, limits))
    return std::nullopt;

  const u32 threads = threads_for(local_words(shared.members), record_words, limits);
  u64 used_words = 0;
  for (Member& member : shared.members) {
    member.strategy.set_threads(threads, *member.program, limits);
    member.table_slot = static_cast<u32>(ceil_div<u64>(used_words, member.strategy.global.words));
    used_words = member.first_word() - kHeaderWords + member.words();
  }
  return shared;
}

}  // namespace

bool can_share(const physical::GroupProgram& program, const GroupStrategy& strategy) {
  return strategy.kind <= Kind::PrivateTable && strategy.pair_sets.empty() &&
         !program.bitmap_filter && program.scan.group_count() != 0 &&
         !strategy.global.lacks_low_words();
}

std::vector<SharedStrategy> share_scans(std::span<const physical::GroupProgram* const> programs,
                                        const Limits& limits) {
  std::vector<SharedStrategy> kernels;
  for (const physical::GroupProgram* const program : programs) {
    Member member{program, std::move(strategies_for(*program, {}, limits).front())};
    if (!can_share(*program, member.strategy)) continue;
    const auto admit = [&](SharedStrategy& kernel) {
      std::vector<Member> members = kernel.members;
      members.push_back(member);
      std::optional<SharedStrategy> larger = share(std::move(members), limits);
      if (larger) kernel = std::move(*larger);
      return larger.has_value();
    };
    if (std::ranges::none_of(kernels, admit)) kernels.push_back({{std::move(member)}});
  }
  std::erase_if(kernels, [](const SharedStrategy& kernel) { return kernel.members.size() == 1; });
  return kernels;
}

}  // namespace sluice::gpu
