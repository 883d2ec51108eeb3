#include <ranges>
#include <unordered_map>

#include "function/rewrite.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::NodePtr;

// What the order of a node's rows does.
enum class Order : u8 { Nothing, Shows, DecidesTies };

bool depends_on_ties(const logical::Windowed& column) {
  using Kind = WindowCall::Kind;
  const WindowCall& call = column.call;
  if (call.kind == Kind::Aggregate)
    return call.steps_by_rows && (call.start.steps || call.end.steps);
  return call.kind == Kind::RowNumber || call.kind >= Kind::Ntile;
}

void add_keys(const logical::Aggregate& aggregate, logical::Sort& sort) {
  ExprList known;
  for (const SortKey& key : sort.keys) known.intern(key.expr);
  for (const logical::Computed& key : aggregate.keys) {
    if (!known.find(key.input())) sort.keys.push_back({key.input()});
  }
}

class OrderKeeper {
 public:
  // `sort` is the one whose ties the order decides, if only whole rows are dropped on the way
  // there.
  void visit(NodePtr& node, Order order, logical::Sort* sort) {
    while (node->is<logical::Sort>() && order == Order::Nothing) logical::bypass(node);
    const logical::Node& below = node->is<logical::Filter>() ? *node->inputs[0] : *node;
    const auto* const groups = below.as<logical::Aggregate>();
    if (groups != nullptr && !groups->keys.empty() && order == Order::DecidesTies) {
      if (sort == nullptr) {
        node = logical::make_node(logical::Sort{}, std::move(node));
        sort = node->as<logical::Sort>();
      }
      add_keys(*groups, *sort);
      return visit(node->is<logical::Sort>() ? node->inputs[0] : node, Order::Nothing, nullptr);
    }
    if (const auto* const ref = node->as<logical::CteRef>())
      shared_[ref->cte.get()] = std::max(shared_[ref->cte.get()], order);
    for (size_t input = 0; input < node->inputs.size(); ++input) {
      const auto [own, own_sort] = order_of_input(*node, input, order, sort);
      visit(node->inputs[input], own, own_sort);
    }
  }

  void visit(logical::Cte& cte) { visit(cte.plan, shared_[&cte], nullptr); }

 private:
  static std::pair<Order, logical::Sort*> order_of_input(logical::Node& node, size_t input,
                                                         Order order, logical::Sort* sort) {
    if (auto* const own = node.as<logical::Sort>()) return {Order::DecidesTies, own};
    const auto* const window = node.as<logical::Window>();
    if (node.is<logical::Limit>() ||
        (window != nullptr && std::ranges::any_of(window->windows, depends_on_ties)))
      return {Order::DecidesTies, nullptr};
    if (const auto* const all = node.as<logical::UnionAll>())
      return {all->is_ordered ? order : Order::Nothing, nullptr};
    if (node.is<logical::Recursion>() || node.is<logical::Unnest>()) return {order, nullptr};
    const auto* const join = node.as<logical::Join>();
    if (node.is<logical::Aggregate>() ||
        (join != nullptr && (input == 1 || !join->keeps_left_order())))
      return {Order::Nothing, nullptr};
    return {order, sort};
  }

  std::unordered_map<const logical::Cte*, Order> shared_;
};

}  // namespace

void keep_order(Context& context) {
  OrderKeeper keeper;
  keeper.visit(context.plan.root, Order::Shows, nullptr);
  for (logical::Subquery& subquery : context.plan.subqueries) {
    // Its own limit only tells one row from several.
    if (subquery.plan) keeper.visit(subquery.plan->inputs[0], Order::Nothing, nullptr);
  }
  const std::vector<logical::CtePtr> ctes = logical::ctes_of(context.plan);
  for (const logical::CtePtr& cte : std::views::reverse(ctes)) keeper.visit(*cte);
}

}  // namespace sluice::optimizer
