#pragma once

#include "function/aggregate.h"

namespace sluice::physical {

// An aggregate's result. A list has group g's items from `starts[g]`, and a last start after them.
struct Results {
  Vector values;
  Buffer<u32> starts;
};

// Each group's values and how often they came, for the aggregates that need more than a total.
struct ValueBags {
  explicit ValueBags(Type type) : values(type, 0) {}

  // Leaves out NULLs, and values that came no times.
  void add(const Vector& found, std::span<const u32> targets, std::span<const u64> how_often);

  [[nodiscard]] Vector quantiles(const AggregateCall& aggregate, size_t group_count) const;
  [[nodiscard]] Results extremes(const AggregateCall& aggregate, size_t group_count) const;

  // Side by side. A group may have a value more than once.
  Buffer<u32> groups;
  Vector values;
  Buffer<u64> times;
};

// The keys and aggregates as rows. Lists run side by side, and give their group a row for each
// item of the longest.
[[nodiscard]] Batch unnest(Batch keys, std::vector<Results> aggregates);

// Writes the value that lies `share` of the way from one row's to another's.
void write_quantile(const Vector& values, u32 from, u32 to, double share, Vector& out, size_t at);

}  // namespace sluice::physical
