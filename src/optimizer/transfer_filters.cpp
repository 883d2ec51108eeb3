#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// Adds the conditions on that column alone which every row of the node meets.
void add_known(const logical::Node& node, logical::ColumnId column, std::vector<ExprPtr>& known) {
  if (const auto* const filter = node.as<logical::Filter>()) {
    for (const ExprPtr& condition : filter->conditions) {
      if (logical::columns_in(condition) == logical::ColumnSet{column}) known.push_back(condition);
    }
  }
  const auto* const join = node.as<logical::Join>();
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    if (logical::passes_columns(node, input) && (join == nullptr || !join->pads(input)))
      add_known(*node.inputs[input], column, known);
  }
}

// Equal floats may differ in sign. Equal texts do not differ, but searching them twice is slow.
bool is_plain_key(const ExprPtr& key) {
  return key->op == Op::Input && !key->type.is_real() && !key->type.is_bytes();
}

void transfer_below(logical::Node& node, Statistics& statistics) {
  const auto* const join = node.as<logical::Join>();
  for (size_t side = 0; join != nullptr && side < 2; ++side) {
    if (join->preserves(side)) continue;
    const logical::ColumnSet own = logical::columns_of(*node.inputs[side]);
    const logical::ColumnSet other = logical::columns_of(*node.inputs[1 - side]);
    std::vector<ExprPtr> transferred;
    for (const ExprPtr& condition : join->conditions) {
      const auto keys = logical::as_comparison(condition, own, other);
      if (!keys || !is_equality(*keys) || !is_plain_key(keys->left) || !is_plain_key(keys->right))
        continue;
      std::vector<ExprPtr> known;
      add_known(*node.inputs[1 - side], keys->right->index, known);
      logical::Replacements swapped;
      swapped.add(keys->right->index, keys->left);
      for (const ExprPtr& each : known) {
        if (!statistics.may_fail(swapped.in(each))) transferred.push_back(swapped.in(each));
      }
    }
    if (!transferred.empty()) push_down(node.inputs[side], std::move(transferred), statistics);
  }
  for (const logical::NodePtr& input : node.inputs) transfer_below(*input, statistics);
}

}  // namespace

void transfer_filters(Context& context) {
  logical::for_trees(context.plan,
                     [&](logical::NodePtr& root) { transfer_below(*root, context.statistics); });
}

}  // namespace sluice::optimizer
