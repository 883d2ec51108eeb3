// Sorts a join's conditions by the structure that can answer them.
#pragma once

#include "logical/plan.h"

namespace sluice::exec::join {

// Each comparison has the probe side on its left.
struct Conditions {
  std::vector<logical::Comparison> equalities;
  std::vector<logical::Comparison> ranges;
  std::vector<ExprPtr> others;
};

// Usually one. Where only an OR has anything to look up, there is one for each of its terms. With
// `disjoint`, no pair of rows meets two of them.
[[nodiscard]] std::vector<Conditions> alternatives_of(std::span<const ExprPtr> conditions,
                                                      const logical::ColumnSet& probe,
                                                      const logical::ColumnSet& build,
                                                      bool disjoint);

}  // namespace sluice::exec::join
