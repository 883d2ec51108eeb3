#include "logical/walk.h"

#include <unordered_set>

namespace sluice::logical {
namespace {

template <typename Visit>
void for_branch_exprs(UnionAll& all, Visit visit) {
  for (std::vector<ExprPtr>& branch : all.branches) {
    for (ExprPtr& expr : branch) visit(expr);
  }
}

void add_ctes(const Node& root, std::unordered_set<const Cte*>& seen, std::vector<CtePtr>& ctes) {
  for (const NodePtr& input : root.inputs) add_ctes(*input, seen, ctes);
  const auto* const ref = root.as<CteRef>();
  if (ref == nullptr || !seen.insert(ref->cte.get()).second) return;
  add_ctes(*ref->cte->plan, seen, ctes);
  ctes.push_back(ref->cte);
}

}  // namespace

void for_exprs(Node& node, const std::function<void(ExprPtr&)>& visit) {
  const auto one = [&](ExprPtr& expr) {
    if (expr) visit(expr);
  };
  const auto each = [&](auto& items) {
    for (auto& item : items) visit(item.expr);
  };
  const Overloaded by_kind{[&](Filter& filter) {
                             for (ExprPtr& condition : filter.conditions) visit(condition);
                           },
                           [&](Project& project) { each(project.columns); },
                           [&](Join& join) {
                             for (ExprPtr& condition : join.conditions) visit(condition);
                             if (!join.test) return;
                             visit(join.test->left);
                             visit(join.test->right);
                           },
                           [&](Aggregate& aggregate) {
                             each(aggregate.keys);
                             for (Aggregated& column : aggregate.aggregates)
                               for_aggregate_exprs(column.call, one);
                           },
                           [&](Window& window) {
                             for (Windowed& column : window.windows)
                               for_window_exprs(column.call, one);
                           },
                           [&](Unnest& unnest) { each(unnest.lists); },
                           [&](Sort& sort) { each(sort.keys); },
                           [&](Limit& limit) {
                             one(limit.late_count);
                             one(limit.late_offset);
                           },
                           [&](UnionAll& all) { for_branch_exprs(all, one); },
                           [&](Recursion& recursion) { for_branch_exprs(recursion.rows, one); },
                           [](Scan&) {},
                           [](WorkingTable&) {},
                           [](CteRef&) {}};
  std::visit(by_kind, node.op);
}

void for_exprs(const Node& node, const std::function<void(const ExprPtr&)>& visit) {
  for_exprs(const_cast<Node&>(node), [&](ExprPtr& expr) { visit(expr); });
}

void for_new_columns(Node& node, const std::function<void(ColumnId&, Type)>& visit) {
  const auto computed = [&](std::vector<Computed>& columns) {
    for (Computed& column : columns) visit(column.id, column.expr->type);
  };
  const auto typed = [&](std::vector<TypedColumn>& columns) {
    for (TypedColumn& column : columns) visit(column.id, column.type);
  };
  const Overloaded by_kind{[&](Scan& scan) {
                             for (const size_t column : scan.columns) {
                               ColumnId id = scan.first + column;
                               visit(id, scan.table->fields().columns()[column].type);
                             }
                           },
                           [&](Project& project) { computed(project.columns); },
                           [&](Join& join) {
                             if (join.kind == JoinKind::Mark) visit(join.mark, TypeId::Boolean);
                           },
                           [&](Aggregate& aggregate) {
                             computed(aggregate.keys);
                             for (Aggregated& column : aggregate.aggregates)
                               visit(column.id, column.call.type);
                           },
                           [&](Window& window) {
                             for (Windowed& column : window.windows)
                               visit(column.id, column.call.call.type);
                           },
                           [&](Unnest& unnest) {
                             for (Computed& list : unnest.lists)
                               visit(list.id, list.expr->type.element());
                           },
                           [&](UnionAll& all) { typed(all.columns); },
                           [&](Recursion& recursion) { typed(recursion.rows.columns); },
                           [&](WorkingTable& table) { typed(table.columns); },
                           [&](CteRef& ref) { computed(ref.columns); },
                           [](Filter&) {},
                           [](Sort&) {},
                           [](Limit&) {}};
  std::visit(by_kind, node.op);
}

void for_new_columns(const Node& node, const std::function<void(ColumnId, Type)>& visit) {
  for_new_columns(const_cast<Node&>(node), [&](ColumnId& id, Type type) { visit(id, type); });
}

void for_nodes(Node& root, const std::function<void(Node&)>& visit) {
  for (const NodePtr& input : root.inputs) for_nodes(*input, visit);
  visit(root);
}

void for_nodes(const Node& root, const std::function<void(const Node&)>& visit) {
  for_nodes(const_cast<Node&>(root), [&](Node& node) { visit(node); });
}

std::vector<CtePtr> ctes_of(const Plan& plan) {
  std::unordered_set<const Cte*> seen;
  std::vector<CtePtr> ctes;
  for (const Subquery& subquery : plan.subqueries) {
    if (subquery.plan) add_ctes(*subquery.plan, seen, ctes);
  }
  add_ctes(*plan.root, seen, ctes);
  return ctes;
}

std::vector<CtePtr> ctes_of(const Node& root) {
  std::unordered_set<const Cte*> seen;
  std::vector<CtePtr> ctes;
  add_ctes(root, seen, ctes);
  return ctes;
}

void for_trees(Plan& plan, const std::function<void(NodePtr&)>& visit) {
  for (const CtePtr& cte : ctes_of(plan)) visit(cte->plan);
  for (Subquery& subquery : plan.subqueries) {
    if (subquery.plan) visit(subquery.plan);
  }
  visit(plan.root);
}

void for_nodes(Plan& plan, const std::function<void(Node&)>& visit) {
  for_trees(plan, [&](NodePtr& root) { for_nodes(*root, visit); });
}

void for_exprs(Plan& plan, const std::function<void(ExprPtr&)>& visit) {
  for_nodes(plan, [&](Node& node) { for_exprs(node, visit); });
  for (Subquery& subquery : plan.subqueries) {
    if (subquery.plan && subquery.value) visit(subquery.value);
  }
  for (Output& output : plan.outputs) visit(output.expr);
}

}  // namespace sluice::logical
