#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// A sort finds the first rows of a scan by itself, but a grouping must know how few are wanted.
bool has_grouping(const logical::Node& root) {
  bool found = false;
  logical::for_nodes(root,
                     [&](const logical::Node& node) { found |= node.is<logical::Aggregate>(); });
  return found;
}

void limit_branches(logical::Node& node) {
  const auto* const limit = node.as<logical::Limit>();
  const auto* const sort = limit != nullptr ? node.inputs[0]->as<logical::Sort>() : nullptr;
  if (sort == nullptr || !limit->wanted()) return;
  logical::Node& below = *node.inputs[0]->inputs[0];
  const auto* const all = below.as<logical::UnionAll>();
  for (size_t branch = 0; all != nullptr && branch < below.inputs.size(); ++branch) {
    logical::NodePtr& rows = below.inputs[branch];
    if (!has_grouping(*rows)) continue;
    logical::Replacements columns;
    for (size_t at = 0; at < all->columns.size(); ++at)
      columns.add(all->columns[at].id, all->branches[branch][at]);
    rows = logical::make_node(*sort, std::move(rows));
    logical::for_exprs(*rows, [&](ExprPtr& key) { key = fold_with(key, columns); });
    tidy(*rows);
    rows = logical::make_node(logical::Limit{limit->wanted()}, std::move(rows));
  }
}

}  // namespace

void push_limits(Context& context) { logical::for_nodes(context.plan, limit_branches); }

}  // namespace sluice::optimizer
