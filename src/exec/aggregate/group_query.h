#pragma once

#include "exec/row_list.h"
#include "logical/plan.h"
#include "physical/grouping.h"

namespace sluice::exec {

// An Aggregate, with what the operators above it will do to its groups. Threads apply that while
// the groups are in their caches.
struct GroupQuery {
  const logical::Node* node = nullptr;
  physical::Grouping grouping;
  // These read the keys and then the aggregates, by position.
  ExprPtr having;
  std::vector<SortKey> order;
  std::optional<u64> wanted;  // From the start of that order.

  // Of an Aggregate, or a Filter over one.
  [[nodiscard]] static GroupQuery of(const logical::Node& top, std::span<const SortKey> order = {},
                                     std::optional<u64> wanted = {});

  [[nodiscard]] const logical::Node& input() const { return *node->inputs.front(); }
  [[nodiscard]] std::vector<logical::TypedColumn> columns() const;
  void to_positions(std::span<ExprPtr> exprs) const;
  // The groups that HAVING keeps. If they are far more than are wanted, just those that sort first.
  [[nodiscard]] Batch candidates_among(Batch groups) const;
  // Sorts the groups, and keeps those that are wanted.
  Task<Done> sort(RowList& groups, Workers& workers) const;
};

}  // namespace sluice::exec
