// The general method of Neumann and Kemper, "Unnesting Arbitrary Queries" (2015). The *domain* is
// the distinct values of the left columns that the right side reads. The right side runs once, for
// the whole domain, and carries those values along so that the join can match them.

#include "base/error.h"
#include "logical/columns.h"
#include "logical/copy.h"
#include "logical/idioms.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using logical::ColumnSet;
using logical::JoinKind;
using logical::Node;
using logical::NodePtr;

// The columns of a node that hold the domain's values.
using Carried = std::vector<ExprPtr>;

class DomainPusher {
 public:
  DomainPusher(std::vector<ExprPtr> outer, logical::SharedRows domain, logical::ColumnIds& ids)
      : outer_(std::move(outer)),
        varying_(logical::columns_in(outer_)),
        domain_(std::move(domain)),
        ids_(ids) {}

  Carried push(NodePtr& node) {
    if (!varies(*node)) {
      auto [domain, carried] = read_domain();
      node = logical::make_node(logical::Join{}, std::move(node), std::move(domain));
      return carried;
    }
    if (node->is<logical::Join>()) return push_into_join(node);
    if (node->is<logical::Limit>()) return push_into_limit(node);
    if (auto* const all = node->as<logical::UnionAll>()) return push_into_branches(*node, *all);
    if (auto* const recursion = node->as<logical::Recursion>()) {
      varying_ = logical::united(varying_, {recursion->name});
      return push_into_branches(*node, recursion->rows);
    }
    if (auto* const table = node->as<logical::WorkingTable>()) return add_columns(table->columns);
    Carried carried = push(node->inputs.front());
    bindings(carried).apply(*node);
    if (node->is<logical::Aggregate>()) return group_by(node, carried);
    if (auto* const window = node->as<logical::Window>()) {
      for (logical::Windowed& column : window->windows)
        std::ranges::copy(carried, std::back_inserter(column.call.partition));
    }
    return carried;
  }

 private:
  [[nodiscard]] bool varies(const Node& node) const {
    return !logical::common(logical::free_columns(node), varying_).empty();
  }

  [[nodiscard]] logical::Replacements bindings(const Carried& carried) const {
    logical::Replacements replacements;
    for (size_t at = 0; at < outer_.size(); ++at) replacements.add(outer_[at]->index, carried[at]);
    return replacements;
  }

  std::pair<NodePtr, Carried> read_domain() {
    const logical::ColumnId first = ids_.take(outer_.size());
    Carried carried;
    for (const ExprPtr& column : outer_)
      carried.push_back(make_input(first + carried.size(), column->type));
    return {domain_.read(first, ids_), std::move(carried)};
  }

  Carried add_columns(std::vector<logical::TypedColumn>& columns) {
    Carried carried;
    for (const ExprPtr& column : outer_)
      carried.push_back(
          columns.emplace_back(logical::TypedColumn{ids_.take(), column->type}).input());
    return carried;
  }

  Carried push_into_branches(Node& node, logical::UnionAll& all) {
    for (size_t branch = 0; branch < node.inputs.size(); ++branch) {
      const Carried carried = push(node.inputs[branch]);
      const logical::Replacements bound = bindings(carried);
      for (ExprPtr& column : all.branches[branch]) column = bound.in(column);
      std::ranges::copy(carried, std::back_inserter(all.branches[branch]));
    }
    return add_columns(all.columns);
  }

  // Without keys of its own, it must have a row for each value of the domain.
  Carried group_by(NodePtr& node, Carried carried) {
    auto& aggregate = *node->as<logical::Aggregate>();
    const bool is_total = aggregate.has_one_row();
    for (ExprPtr& column : carried)
      column = aggregate.keys.emplace_back(logical::Computed{ids_.take(), column}).input();
    if (!is_total) return carried;
    std::vector<logical::Computed> counts = logical::take_counts(aggregate, ids_);
    auto [domain, all] = read_domain();
    const logical::Join join{JoinKind::Single, logical::not_distinct(all, carried)};
    node = logical::make_project(logical::make_node(join, std::move(domain), std::move(node)),
                                 std::move(counts));
    return all;
  }

  Carried push_into_limit(NodePtr& node) {
    const logical::Limit limit = *node->as<logical::Limit>();
    if (limit.late_count || limit.late_offset)
      fail(ErrorKind::Unsupported, "a subquery in the LIMIT of a correlated one is not supported");
    logical::bypass(node);
    std::vector<SortKey> order;
    if (auto* const sort = node->as<logical::Sort>()) {
      order = std::move(sort->keys);
      logical::bypass(node);
    }
    Carried carried = push(node);
    for (SortKey& key : order) key.expr = bindings(carried).in(key.expr);
    node = logical::limit_partitions(std::move(node), carried, std::move(order), limit, ids_);
    return carried;
  }

  Carried push_into_join(NodePtr& node) {
    auto& join = *node->as<logical::Join>();
    NodePtr& left = node->inputs[0];
    NodePtr& right = node->inputs[1];
    const bool right_varies = varies(*right);
    if (!join.is_dependent && right_varies && !varies(*left) && join.has_right_columns() &&
        !join.pads(1)) {
      Carried carried = push(right);
      bindings(carried).apply(*node);
      return carried;
    }
    Carried carried = push(left);
    if (join.is_dependent) {
      // This join's own turn comes later, and its domain will have these columns too.
      const logical::Replacements bound = bindings(carried);
      logical::for_nodes(*right, [&](Node& each) { bound.apply(each); });
    } else if (right_varies || join.pads(0)) {
      return push_into_both(node, carried);
    }
    bindings(carried).apply(*node);
    return carried;
  }

  Carried push_into_both(NodePtr& node, const Carried& left) {
    auto& join = *node->as<logical::Join>();
    const Carried right = push(node->inputs[1]);
    if (join.test) join.test->right = bindings(right).in(join.test->right);
    bindings(left).apply(*node);
    std::ranges::move(logical::not_distinct(left, right), std::back_inserter(join.conditions));
    if (join.kind != JoinKind::Full) return join.pads(0) ? right : left;
    std::vector<logical::Computed> either;
    Carried carried;
    for (size_t at = 0; at < left.size(); ++at) {
      either.push_back(
          {ids_.take(), make_call(Op::Coalesce, left[at]->type, {left[at], right[at]})});
      carried.push_back(either.back().input());
    }
    node = logical::make_project(std::move(node), std::move(either));
    return carried;
  }

  std::vector<ExprPtr> outer_;
  // With the names of recursions that carry the domain, as their working tables must too.
  ColumnSet varying_;
  logical::SharedRows domain_;
  logical::ColumnIds& ids_;
};

// Passes over what only adds other columns, such as the subqueries before this one.
NodePtr& source_of(NodePtr& node, const ColumnSet& columns) {
  const auto* const join = node->as<logical::Join>();
  const bool keeps_rows = join != nullptr
                              ? join->kind == JoinKind::Single || join->kind == JoinKind::Mark
                              : node->is<logical::Project>();
  if (!keeps_rows || !std::ranges::includes(logical::columns_of(*node->inputs[0]), columns))
    return node;
  return source_of(node->inputs[0], columns);
}

void make_independent(Node& node, logical::ColumnIds& ids) {
  auto& join = *node.as<logical::Join>();
  join.is_dependent = false;
  const std::vector<ExprPtr> outer =
      logical::mentions_of(logical::columns_of(*node.inputs[0]), *node.inputs[1]);
  if (outer.empty()) return;
  NodePtr& source = source_of(node.inputs[0], logical::columns_in(outer));
  logical::Copy rows = logical::share(source, "the rows around a subquery", ids)();
  std::vector<ExprPtr> columns;
  for (const ExprPtr& column : outer) columns.push_back(rows.columns.in(column));
  NodePtr distinct = logical::make_distinct(std::move(rows.plan), columns, ids);
  DomainPusher pusher(outer,
                      {std::move(distinct), columns, "the values that a subquery reads", ids}, ids);
  const Carried carried = pusher.push(node.inputs[1]);
  std::ranges::move(logical::not_distinct(outer, carried), std::back_inserter(join.conditions));
}

// The left side first, since it is about to be shared. The right one only once it reads nothing of
// that, so that its own domains are whole.
void make_all_independent(Node& node, logical::ColumnIds& ids) {
  const auto* const join = node.as<logical::Join>();
  for (const NodePtr& input : node.inputs) {
    if (join != nullptr && join->is_dependent && input == node.inputs[1])
      make_independent(node, ids);
    make_all_independent(*input, ids);
  }
}

}  // namespace

void decorrelate(Context& context) {
  logical::for_trees(context.plan,
                     [&](NodePtr& root) { make_all_independent(*root, context.plan.ids); });
}

}  // namespace sluice::optimizer
