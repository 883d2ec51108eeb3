#include "physical/one_scan.h"

#include "function/rewrite.h"
#include "logical/walk.h"
#include "optimizer/optimizer.h"

namespace sluice::physical {

// The first table that a statement binds has the first ids.
OneScan one_scan_of(logical::Plan plan) {
  Workers this_thread(1);
  optimizer::optimize(plan, this_thread);
  OneScan scan;
  ExprPtr filter;
  logical::for_nodes(*plan.root, [&](logical::Node& node) {
    if (scan.is_grouped) return;
    if (const auto* const own = node.as<logical::Filter>())
      filter = conjunction_of(own->conditions);
    if (const auto* const sort = node.as<logical::Sort>()) scan.order = sort->keys;
    if (const auto* const limit = node.as<logical::Limit>()) scan.limit = limit->count;
    if (const auto* const aggregate = node.as<logical::Aggregate>())
      scan = {grouping_of(*aggregate), true};
  });
  scan.grouping.filter = filter;
  return scan;
}

}  // namespace sluice::physical
