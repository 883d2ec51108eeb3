#pragma once

#include "logical/plan.h"

namespace sluice::exec {

// The values of a plan's subqueries that have run, by their place.
class SubqueryValues {
 public:
  // Under plain EXPLAIN none is known. Conditions that read one are then dropped, and it is NULL.
  explicit SubqueryValues(bool are_known) : are_known_(are_known) {}

  void add(Vector value) { values_.push_back(std::move(value)); }

  // These put constants in their place. The second takes in the shared plans that the tree reads.
  void apply(ExprPtr& expr) const;
  void apply(logical::Node& root) const;

 private:
  bool are_known_;
  std::vector<Vector> values_;
};

}  // namespace sluice::exec
