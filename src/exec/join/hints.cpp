#include "exec/join/hints.h"

#include "logical/columns.h"

namespace sluice::exec::join {

ExprPtr key_of(const logical::Comparison& key, size_t side) {
  return logical::without_widening(side == 0 ? key.left : key.right);
}

std::vector<logical::Comparison> equalities_of(const logical::Node& join) {
  std::vector<logical::Comparison> keys;
  for (const ExprPtr& condition : join.as<logical::Join>()->conditions) {
    const auto found =
        logical::as_comparison(condition, join.inputs[0]->needed, join.inputs[1]->needed);
    if (found && is_equality(*found)) keys.push_back(*found);
  }
  return keys;
}

std::vector<KeyTest> hints_for(size_t side, const Call& join) {
  if (join.demand.hints.empty()) return {};
  const auto& own = *join.node.as<logical::Join>();
  const std::vector<logical::Comparison> keys = equalities_of(join.node);
  std::vector<KeyTest> hints;
  for (const KeyTest& hint : join.demand.hints) {
    if (logical::contains(join.input(side).needed, hint.column) && !own.pads(side))
      hints.push_back(hint);
    if (own.preserves(side) || own.pads(1 - side)) continue;
    for (const logical::Comparison& key : keys) {
      const Expr& other = *key_of(key, 1 - side);
      if (other.op == Op::Input && other.index == hint.column && key_of(key, side)->op == Op::Input)
        hints.emplace_back(hint).column = key_of(key, side)->index;
    }
  }
  return hints;
}

}  // namespace sluice::exec::join
