#include "exec/aggregate/sorted_quantiles.h"

#include "base/stretches.h"
#include "exec/sort/sort.h"
#include "physical/merge/quantile.h"
#include "physical/merge/quantile_search.h"

namespace sluice::exec {
namespace {

// For the groups that start at these places, and end at the last.
physical::Groups stand_ins_of(std::span<const ColumnPtr> columns, std::span<const u32> order,
                              std::span<const u32> starts, double fraction) {
  const Column& values = *columns.back();
  const auto has_value = [&values](u32 row) {
    return values.codes().visit(
        [&](const auto* codes) { return codes[row] != values.encoding().null_code; });
  };
  Buffer<u32> rows;
  Buffer<u64> times;
  for (size_t group = 0; group + 1 < starts.size(); ++group) {
    const auto own = order.subspan(starts[group], starts[group + 1] - starts[group]);
    const auto end = values.nulls() == 0 || has_value(own.back())
                         ? own.end()
                         : std::ranges::partition_point(own, has_value);
    // A group of NULLs is still a group.
    const auto count = std::max<u64>(static_cast<u64>(end - own.begin()), 1);
    const physical::QuantilePlace place(count, fraction);
    const u64 high = std::max(place.from, place.to);
    rows.push_back(own[static_cast<size_t>(high)]);
    times.push_back(place.from == place.to ? 1 : count - high);
    if (place.from == place.to) continue;
    rows.push_back(own[static_cast<size_t>(high) - 1]);
    times.push_back(high);
  }
  physical::Groups groups{rows.size(), {}, {{std::move(times)}}};
  for (const ColumnPtr& column : columns)
    column->codes().gather(rows, groups.keys.emplace_back(rows.size()));
  return groups;
}

}  // namespace

bool suits_sorting(const physical::GroupProgram& by_value) {
  const physical::Scan& scan = by_value.scan;
  const auto is_column = [&](const physical::Operand& key) {
    return key.leaf && !scan.leaves[*key.leaf].lookup;
  };
  return scan.filters.empty() && std::ranges::all_of(by_value.keys, is_column) &&
         physical::has_many_values(by_value);
}

Task<std::vector<physical::Groups>> sort_for_quantiles(const physical::GroupProgram& by_value,
                                                       double fraction, Workers& workers) {
  std::vector<ColumnPtr> columns;
  std::vector<SortColumn> sorted;
  for (const physical::Operand& key : by_value.keys)
    sorted.push_back({columns.emplace_back(by_value.scan.leaves[key.leaf.value()].column)});
  sorted.back().ties_zeros = false;
  const SortKeys keys(std::move(sorted), columns.size() - 1);
  const Partitioned rows = co_await sort_into_partitions(keys, by_value.scan.rows, false, workers);
  const Stretches stretches(rows.partition_starts.size() - 1, physical::Groups::kSlice / 2);
  std::vector<physical::Groups> slices(stretches.count());
  const Stretches::Body pick = [&](size_t first, size_t count) {
    slices[stretches.index_of(first)] = stand_ins_of(
        columns, rows.rows, std::span(rows.partition_starts).subspan(first, count + 1), fraction);
  };
  co_await stretches.run(pick, workers);
  co_return slices;
}

}  // namespace sluice::exec
