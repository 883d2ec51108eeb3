#include "physical/row_groups.h"

#include <algorithm>

namespace sluice::physical {
namespace {

// For the inner zone, whose ends may cross: whether every row group may match.
bool values_may_match(const CodeRange& range, const Zone& zone) {
  const u64 high = range.low + range.span;
  if (!range.outside) return std::min(zone.min <= high, zone.max >= range.low);
  return std::max(zone.min < range.low, high < zone.max);
}

// A wide zone is taken to, since searching it would take as long as scanning its rows.
bool may_have_member(const text::DocumentSet& set, const Zone& zone) {
  constexpr u64 kWidestZone = u64{8} * kRowGroupRows;
  if (zone.min > zone.max || zone.max - zone.min > kWidestZone) return zone.min <= zone.max;
  const auto words =
      std::span(set.words).subspan(static_cast<size_t>(zone.min / 32),
                                   static_cast<size_t>((zone.max / 32) - (zone.min / 32)) + 1);
  return std::ranges::any_of(words, [](u32 word) { return word != 0; });
}

// Listing a large table's row groups takes as long as a GPU needs to read a tenth of them.
template <typename Keep>
bool is_worth_listing(const Scan& scan, Keep keep) {
  constexpr u32 kSample = 256;
  const u32 count = scan.group_count();
  if (count < 16 * kSample) return true;
  u32 kept = 0;
  for (u32 i = 0; i < kSample; ++i) kept += keep(scan.group_at(count * i / kSample)) ? 1 : 0;
  return kept < kSample * 2 / 3;
}

// Which row groups stay is often random, so the loop does not branch on it.
template <typename Keep>
void keep_row_groups(Scan& scan, Keep keep) {
  if (!is_worth_listing(scan, keep)) return;
  std::vector<u32> kept(scan.group_count());
  size_t count = 0;
  for (u32 index = 0; index < kept.size(); ++index) {
    const u32 group = scan.group_at(index);
    kept[count] = group;
    count += keep(group) ? 1 : 0;
  }
  if (count == kept.size()) return;
  kept.resize(count);
  scan.row_groups = std::move(kept);
}

}  // namespace

void skip_row_groups(Scan& scan) {
  for (const ExprPtr& filter : scan.filters) {
    if (filter->op != Op::Input) continue;
    const Leaf& leaf = scan.leaves[filter->index];
    if (leaf.column->remote() != nullptr) continue;
    const Zone& inner = leaf.column->inner_zone();
    if (leaf.set && !leaf.set->outside && inner.min > inner.max &&
        leaf.set->codes->count < 4 * scan.group_count()) {
      keep_row_groups(scan, [&](u32 group) {
        return may_have_member(*leaf.set->codes, leaf.column->zones()[group]);
      });
    }
    if (!leaf.range || values_may_match(*leaf.range, leaf.column->inner_zone())) continue;
    keep_row_groups(scan, [&, zones = leaf.column->zones(), range = *leaf.range](u32 group) {
      const Zone& zone = zones[group];
      return std::max(values_may_match(range, zone), range.on_null == true && zone.nulls != 0);
    });
  }
}

// Some row of each row group attains the first part of its bound. So `limit` rows are at least as
// good as the limit-th best bound, and a row group with a worse one holds no winner.
void skip_outranked_row_groups(SelectProgram& program) {
  Scan& scan = program.scan;
  const std::optional<size_t> leaf = program.rank.front().operand.leaf;
  const u32 limit = program.limit.value_or(0);
  if (!scan.filters.empty() || !leaf || scan.leaves[*leaf].lookup) return;
  if (scan.leaves[*leaf].column->remote() != nullptr || limit == 0 || limit >= scan.group_count())
    return;

  const bool earlier_wins = program.rank_is_complete && program.rank.size() == 1;
  std::vector<u64> standings(scan.group_count());
  for (u32 group = 0; group < standings.size(); ++group) {
    standings[group] = (u64{program.rank_bound(group)} << 32) | (earlier_wins ? group : 0);
  }
  std::vector<u64> best(limit);
  std::ranges::partial_sort_copy(standings, best);
  keep_row_groups(scan, [&](u32 group) { return standings[group] <= best.back(); });
}

}  // namespace sluice::physical
