// Finds a quantile of each group without bringing back every value, in two scans:
//
//   counting   rows by group and bucket of values, which tells the buckets that hold the quantile
//   picking    the values in those buckets alone
//
// Any back end runs both, as ordinary groupings.
#pragma once

#include "physical/grouping.h"
#include "physical/groups.h"

namespace sluice::physical {

// Whether a pass by value could find nearly as many groups as it has rows, and those are many.
[[nodiscard]] bool has_many_values(const GroupProgram& by_value);

class QuantileSearch {
 public:
  // How many to use in place of a pass by value over the only segment, unless that is as good.
  [[nodiscard]] static std::optional<u64> buckets_for(const Pass& pass);

  // See quantile_buckets.h.
  QuantileSearch(const GroupProgram& by_value, double fraction, GroupProgram by_bucket);

  [[nodiscard]] const GroupProgram& counting() const { return counting_; }
  // Threads may call it together.
  void add_counts(const Groups& groups);
  [[nodiscard]] GroupProgram picking();
  // Groups for the pass by value: just the values on either side of each quantile, with counts that
  // put them there.
  [[nodiscard]] Task<Groups> stand_ins(std::vector<Groups> picked, Workers& workers) const;

 private:
  struct Target {
    u32 slot;
    u32 values = 0;  // That are not NULL.
    u32 below = 0;   // The values before its buckets.
    u32 within = 0;
    u64 low = 0;  // Ranks.
    u64 high = 0;
  };

  [[nodiscard]] Buffer<u32> slots_of(const Groups& groups, size_t keys) const;
  [[nodiscard]] Groups as_groups(std::span<const std::array<u64, 2>> found) const;

  const GroupProgram& by_value_;
  double fraction_;
  u32 buckets_;  // The last is NULL's, if there is one.
  GroupProgram counting_;
  Buffer<u32> counts_;  // By slot, then bucket.
  std::vector<Target> targets_;
};

}  // namespace sluice::physical
