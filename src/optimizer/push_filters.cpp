// A condition fails a query only for a row that every other condition keeps. So one that may fail
// waits for the others, and `MayHold` of it goes down in its place.

#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::ColumnSet;
using logical::JoinKind;
using logical::NodePtr;
using Conditions = std::vector<ExprPtr>;

// Padding that the conditions drop need not be made.
void narrow_outer_join(logical::Join& join, const Conditions& above,
                       const std::array<ColumnSet, 2>& sides) {
  if (join.kind == JoinKind::Inner || join.keeps_left_order()) return;
  const auto still_pads = [&](size_t side) {
    return join.pads(side) && std::ranges::none_of(above, [&](const ExprPtr& condition) {
             return rejects_nulls(condition, sides.at(side));
           });
  };
  constexpr std::array kKinds = {JoinKind::Inner, JoinKind::Left, JoinKind::Right, JoinKind::Full};
  join.kind = kKinds.at((still_pads(0) ? 2 : 0) + (still_pads(1) ? 1 : 0));
}

// The same for the joins below one whose conditions drop the rows that fail them.
void narrow_outer_joins(logical::Node& node, const Conditions& above) {
  auto* const join = node.as<logical::Join>();
  if (join == nullptr && !node.is<logical::Filter>()) return;
  if (join != nullptr && (join->pads(0) || join->pads(1)))
    narrow_outer_join(*join, above,
                      {logical::columns_of(*node.inputs[0]), logical::columns_of(*node.inputs[1])});
  for (size_t side = 0; side < node.inputs.size(); ++side) {
    if (join == nullptr || (!join->pads(side) && logical::passes_columns(node, side)))
      narrow_outer_joins(*node.inputs[side], above);
  }
}

// A mark that must be TRUE or FALSE makes a semi or an anti join. Returns what it is then.
ExprPtr settle_mark(logical::Join& join, Conditions& above) {
  if (join.kind != JoinKind::Mark) return nullptr;
  const auto is_mark = [&](const ExprPtr& expr) {
    return expr->op == Op::Input && expr->index == join.mark;
  };
  const auto test = std::ranges::find_if(above, [&](const ExprPtr& condition) {
    return is_mark(condition->op == Op::Not ? condition->args[0] : condition);
  });
  if (test == above.end()) return nullptr;
  const bool is_semi = is_mark(*test);
  above.erase(test);
  join.kind = is_semi ? JoinKind::Semi : JoinKind::Anti;
  if (is_semi && join.test) join.conditions.push_back(as_condition(*std::exchange(join.test, {})));
  return binding::truth_of(is_semi);
}

class FilterPusher {
 public:
  explicit FilterPusher(Statistics& statistics) : statistics_(statistics) {}

  void push(NodePtr& node, Conditions conditions) {
    while (const auto* const filter = node->as<logical::Filter>()) {
      conditions.insert(conditions.begin(), filter->conditions.begin(), filter->conditions.end());
      logical::bypass(node);
    }
    conditions = tidy_conditions(conditions);
    node->rows = 0;
    if (node->is<logical::Join>()) {
      push_into_join(node, conditions);
    } else if (node->is<logical::UnionAll>()) {
      push_into_union(*node, std::exchange(conditions, {}));
    } else if (node->inputs.size() == 1) {
      push(node->inputs.front(), take_passing(*node, conditions));
    } else {
      for (NodePtr& input : node->inputs) push(input, {});
    }
    node = logical::make_filter(std::move(node), std::move(conditions));
  }

 private:
  // The columns that a condition on the node's input may read, with what they are there.
  static logical::Replacements columns_below(const logical::Node& node) {
    logical::Replacements below;
    // -0.0 and 0.0 are one key, but not one value.
    if (const auto* const aggregate = node.as<logical::Aggregate>()) {
      for (const logical::Computed& key : aggregate->keys) {
        if (!key.expr->type.is_real()) below.add(key.id, key.expr);
      }
    } else if (const auto* const window = node.as<logical::Window>()) {
      for (const ExprPtr& key : window->windows.front().call.partition) {
        const auto has_key = [&](const logical::Windowed& other) {
          return std::ranges::any_of(other.call.partition,
                                     [&](const ExprPtr& each) { return same_expr(each, key); });
        };
        if (key->op == Op::Input && !key->type.is_real() &&
            std::ranges::all_of(window->windows, has_key))
          below.add(key->index, key);
      }
    } else if (const auto* const project = node.as<logical::Project>()) {
      for (const logical::Computed& column : project->columns) {
        if (column.expr->args.empty()) below.add(column.id, column.expr);
      }
    }
    return below;
  }

  Conditions take_passing(const logical::Node& node, Conditions& conditions) {
    if (node.is<logical::Sort>()) return std::exchange(conditions, {});
    if (conditions.empty() || node.is<logical::Limit>()) return {};
    const logical::Replacements below = columns_below(node);
    const ColumnSet through = node.is<logical::Project>() || node.is<logical::Unnest>()
                                  ? logical::columns_of(*node.inputs[0])
                                  : ColumnSet{};
    Conditions passing;
    std::erase_if(conditions, [&](const ExprPtr& condition) {
      const ColumnSet read = logical::columns_in(condition);
      const bool passes = !read.empty() && std::ranges::all_of(read, [&](logical::ColumnId id) {
        return below.find(id) || logical::contains(through, id);
      });
      if (!passes) return false;
      const ExprPtr own = fold_with(condition, below);
      if (statistics_.may_fail(own)) return false;
      passing.push_back(own);
      return true;
    });
    return passing;
  }

  void push_into_union(logical::Node& node, const Conditions& conditions) {
    auto& all = *node.as<logical::UnionAll>();
    for (size_t branch = node.inputs.size(); branch-- > 0;) {
      logical::Replacements columns;
      for (size_t at = 0; !conditions.empty() && at < all.columns.size(); ++at)
        columns.add(all.columns[at].id, all.branches[branch][at]);
      Conditions own;
      for (const ExprPtr& condition : conditions) own.push_back(fold_with(condition, columns));
      if (node.inputs.size() > 1 && std::ranges::any_of(own, never_holds)) {
        node.inputs.erase(node.inputs.begin() + static_cast<std::ptrdiff_t>(branch));
        all.branches.erase(all.branches.begin() + static_cast<std::ptrdiff_t>(branch));
      } else {
        push(node.inputs[branch], std::move(own));
      }
    }
  }

  // Moves to `down` the conditions that read none of `others`.
  void send(Conditions& conditions, const ColumnSet& others, Conditions& down) {
    std::erase_if(conditions, [&](const ExprPtr& condition) {
      if (logical::reads_any(condition, others)) return false;
      const bool waits = statistics_.may_fail(condition);
      down.push_back(waits ? binding::call(Op::MayHold, TypeId::Boolean, {condition}) : condition);
      return !waits;
    });
  }

  void push_into_join(NodePtr& node, Conditions& above) {
    auto& join = *node->as<logical::Join>();
    std::array sides = {logical::columns_of(*node->inputs[0]),
                        logical::columns_of(*node->inputs[1])};
    narrow_outer_join(join, above, sides);
    if (join.kind == JoinKind::Mark) sides[1] = logical::united(sides[1], {join.mark});
    const ExprPtr mark = settle_mark(join, above);
    if (join.kind == JoinKind::Inner)
      std::ranges::move(std::exchange(above, {}), std::back_inserter(join.conditions));
    tidy(*node);

    std::array<Conditions, 2> down;
    for (size_t side = 0; side < 2; ++side) {
      if (!join.pads(side) && (side == 0 || join.has_right_columns()))
        send(above, sides.at(1 - side), down.at(side));
      if (!join.preserves(side) && join.kind != JoinKind::AsOf)
        narrow_outer_joins(*node->inputs[side], join.conditions);
      if (!join.preserves(side)) send(join.conditions, sides.at(1 - side), down.at(side));
      push(node->inputs[side], std::move(down.at(side)));
    }
    if (mark) node = logical::make_project(std::move(node), {{join.mark, mark}});
  }

  Statistics& statistics_;
};

}  // namespace

void push_down(NodePtr& node, Conditions conditions, Statistics& statistics) {
  FilterPusher(statistics).push(node, std::move(conditions));
}

void push_filters(Context& context) {
  logical::for_trees(context.plan, [&](NodePtr& root) { push_down(root, {}, context.statistics); });
}

}  // namespace sluice::optimizer
