#pragma once

#include "logical/plan.h"
#include "physical/program.h"
#include "physical/refusal.h"

namespace sluice::physical {

struct Grouping {
  ExprPtr filter;
  std::vector<ExprPtr> keys;
  // The query's, with each statistic replaced by the sums that it is made of.
  std::vector<AggregateCall> aggregates;
  std::vector<AggregateCall> results;  // The query's.
};

// Without a filter.
[[nodiscard]] Grouping grouping_of(const logical::Aggregate& node);

// The keys, and the arguments and filters of `aggregates`. Some are null.
template <typename Visit>
void for_grouping_exprs(Grouping& grouping, Visit visit) {
  for (ExprPtr& key : grouping.keys) visit(key);
  for (AggregateCall& aggregate : grouping.aggregates) for_aggregate_exprs(aggregate, visit);
}

// How a key's values come from a program's key codes.
struct KeyRecipe {
  size_t key = 0;
  Encoding encoding;
  // For a key that is a function of another: its code, by the code of that one.
  std::vector<u64> map;
  // For a key with no code to spare for NULL: the key whose code is 1 where it is NULL.
  std::optional<size_t> null_flag;
};

// How a program's measures feed an aggregate. Some need a last key that the query does not have.
struct AggregateRecipe {
  enum class Kind : u8 {
    Plain,
    Distinct,  // The last key is the argument.
    ByValue,   // The same, with each value's count. For a quantile, or a sum too wide for codes.
    BySecond,  // The last key is the second argument, and the measure is the least of the first.
    ByBand,    // The last key is `Op::Band` of the argument, and the sum is of `Op::InBand`.
  };

  size_t aggregate = 0;
  Kind kind = Kind::Plain;
  size_t count = 0;  // This and the next two index the measures.
  std::optional<size_t> value;
  std::optional<size_t> non_finite;
};

struct Pass {
  GroupProgram program;
  std::vector<KeyRecipe> keys;
  std::vector<AggregateRecipe> aggregates;
};

// Whether different codes are different values. Those of -0.0 and 0.0 are not.
[[nodiscard]] bool codes_tell_apart(std::span<const Operand> operands);

// The passes over a segment that compute a grouping: usually one. Nothing when a key or argument
// has no encoding until it has been computed; `split_grouping` then serves.
[[nodiscard]] std::optional<std::vector<Pass>> plan_grouping(const Grouping& grouping,
                                                             const Segment& segment,
                                                             const PlanningContext& context = {});

// A grouping as two steps: the columns to compute for the live rows, and a grouping of those.
struct SplitGrouping {
  std::vector<ExprPtr> columns;
  Grouping grouping;
};
[[nodiscard]] SplitGrouping split_grouping(const Grouping& grouping);

// Why `plan_grouping` gave nothing.
[[nodiscard]] Refusal why_not_codable(const Grouping& grouping, const Segment& segment);

}  // namespace sluice::physical
