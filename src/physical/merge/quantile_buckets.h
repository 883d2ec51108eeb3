// Cuts a quantile's values into buckets that keep their order, as a key for `QuantileSearch`.
#pragma once

#include "physical/groups.h"
#include "physical/program.h"

namespace sluice::physical {

// Whether the last key is a column, or else a number that the scan computes.
[[nodiscard]] bool has_stored_values(const GroupProgram& by_value);
[[nodiscard]] bool has_computed_numbers(const GroupProgram& by_value);

// These two replace the last key with about so many buckets. The last is NULL's, if there is one.
// Buckets of about equal rows, from the column's histogram.
[[nodiscard]] GroupProgram by_stored_buckets(GroupProgram by_value, u64 buckets, Workers& workers);
// Buckets that are narrowest near the quantile of a sample, which is what `sample_of` finds.
[[nodiscard]] GroupProgram by_computed_buckets(GroupProgram by_value, u64 buckets, double fraction,
                                               const Groups& sample);

// Counts the values of a few row groups.
[[nodiscard]] GroupProgram sample_of(GroupProgram by_value);

}  // namespace sluice::physical
