// Runs an optimised plan to its end. Its subqueries run first, and the plan takes their values.
#pragma once

#include "exec/aggregate/group_query.h"
#include "exec/operators.h"
#include "physical/merge/merger.h"

namespace sluice::exec {

// Under EXPLAIN, it also gives the dispatcher's report the plan as a tree.
Task<io::Rows> plan_to_rows(logical::Plan& plan, Execution& execution);

// Encoded as tightly as a table's are.
Task<std::vector<Segment>> plan_to_segments(logical::Plan& plan, Execution& execution);

// Of a plan whose root is an Aggregate, for merging with those of other rows.
Task<physical::Merger> plan_to_partial_groups(logical::Plan& plan, Execution& execution);

// The two steps of `plan_to_rows`.
Task<Done> run_subqueries(logical::Plan& plan, Execution& execution);
Task<std::vector<Batch>> tree_to_batches(const logical::Node& root, std::vector<ExprPtr> exprs,
                                         Execution& execution, bool may_spill = true);

// The expressions' values for the node's rows.
Task<std::vector<Batch>> node_to_batches(const logical::Node& node, std::vector<ExprPtr> exprs,
                                         Execution& execution);

// An operator with the Limit and the Sort above it, each of which may be absent.
struct SortedSlice {
  const logical::Limit* limit = nullptr;
  std::span<const SortKey> order;
  const logical::Node* rows = nullptr;

  [[nodiscard]] static SortedSlice at(const logical::Node& top);
  [[nodiscard]] std::optional<u64> wanted() const {
    return limit != nullptr ? limit->wanted() : std::nullopt;
  }
  // Whether the rows are an Aggregate's, perhaps through a Filter.
  [[nodiscard]] bool is_of_groups() const {
    return rows->without_having().is<logical::Aggregate>();
  }
  // If so.
  [[nodiscard]] GroupQuery groups() const { return GroupQuery::of(*rows, order, wanted()); }
};

}  // namespace sluice::exec
