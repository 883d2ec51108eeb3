#pragma once

#include "physical/grouping.h"
#include "physical/groups.h"
#include "physical/merge/exact_sums.h"
#include "physical/merge/row_index.h"
#include "physical/merge/running_sum.h"
#include "physical/merge/value_bags.h"
#include "physical/merge/wire.h"

namespace sluice::physical {

// What one pass over one segment found, with each of its groups' place in the whole result.
struct Partial {
  const GroupProgram& program;
  const Groups& groups;
  std::span<const u32> targets;
  const Vector& last_key;  // Empty unless the pass has a key that the query does not.
};

// One aggregate's state for every group, in values rather than any segment's codes.
class Accumulator {
 public:
  explicit Accumulator(const AggregateCall& aggregate);

  void resize(size_t groups);
  void add(const AggregateRecipe& recipe, const Partial& partial);
  void add(size_t group, const RunningSum& sum);
  [[nodiscard]] Results finish() &&;

  // Of a sum, for the statistics.
  [[nodiscard]] u64 count(size_t group) const { return counts_[group]; }
  [[nodiscard]] bool is_finite(size_t group) const { return non_finite_[group] == 0; }
  [[nodiscard]] LongNumber exact_sum(size_t group) const { return sums_.exact(group); }

  // For partial groups. The first gives the values that must travel as they are: a group's number,
  // a value and, for a bag, how often it came. It has no columns if totals will do.
  [[nodiscard]] Batch take_pairs(bool settles_distinct);
  void write_state(const std::string& prefix, Wire& out) &&;
  void add_state(const std::string& prefix, const Wire& in, std::span<const u32> targets);

 private:
  [[nodiscard]] bool is_extreme() const;
  [[nodiscard]] bool is_sum() const;
  void add_extremes(const Vector& found, std::span<const u32> targets);
  void add_by_second(const Vector& found, const Vector& seconds, std::span<const u32> targets);
  void add_places(const AggregateRecipe& recipe, const Partial& partial);
  void add_integer_sums(const AggregateRecipe& recipe, const Partial& partial);
  void add_float_sums(const AggregateRecipe& recipe, const Partial& partial);
  void add_values(const Vector& values, std::span<const u32> targets, std::span<const u64> times);
  [[nodiscard]] Buffer<u64> first_sightings(const Vector& values, std::span<const u32> targets,
                                            bool are_distinct);
  void add_multiple(size_t group, i128 value, u64 times);
  [[nodiscard]] Vector finish_sums() const;
  [[nodiscard]] double real_result(size_t group) const;

  AggregateCall aggregate_;
  Buffer<u64> counts_;
  ExactSums sums_;
  CountedVector<u8> non_finite_;
  Vector extremes_;
  Vector seconds_;  // Beside each of those, for arg_min and arg_max.
  std::optional<ValueBags> bags_;
  std::optional<RowIndex> seen_;  // Pairs of a group and a value, for DISTINCT.
};

}  // namespace sluice::physical
