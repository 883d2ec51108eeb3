#pragma once

#include "exec/row_list.h"
#include "function/window.h"

namespace sluice::exec::window {

struct Places {
  u32 first = 0;
  u32 end = 0;

  [[nodiscard]] u32 size() const { return end - first; }
  bool operator==(const Places&) const = default;
};

// Rows of a partition that tie in the order are peers. Their groups are numbered through all the
// partitions.
struct Layout {
  Buffer<u32> rows;          // At each place.
  Buffer<u32> group_at;      // Each place's.
  Buffer<u32> group_starts;  // Places, and then their count.
  Buffer<u32> partition_of;  // Each group.
  Buffer<u32> first_groups;  // Of each partition, and then the count of groups.

  [[nodiscard]] u32 size() const { return static_cast<u32>(rows.size()); }
  // The groups of the place's partition.
  [[nodiscard]] Places groups(u32 place) const {
    const u32 partition = partition_of[group_at[place]];
    return {first_groups[partition], first_groups[partition + 1]};
  }
  [[nodiscard]] Places partition(u32 place) const {
    const Places own = groups(place);
    return {group_starts[own.first], group_starts[own.end]};
  }
  [[nodiscard]] Places peers(u32 place) const {
    return {group_starts[group_at[place]], group_starts[group_at[place] + 1]};
  }
};

Task<Layout> lay_out(const WindowCall& window, const Segment& segment, Workers& workers);

// What a window function works on.
struct Sorted {
  const Layout& layout;
  const RowList& rows;  // By place.
  Workers& workers;
};

// An empty vector for a null expression.
Task<Vector> values_by_place(ExprPtr expr, Sorted sorted);
// Covers the places in parallel.
Task<Done> for_places(u32 count, std::function<void(Places)> body, Workers& workers);

}  // namespace sluice::exec::window
