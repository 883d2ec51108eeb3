#include "logical/copy.h"

#include "function/rewrite.h"
#include "logical/columns.h"
#include "logical/walk.h"

namespace sluice::logical {
namespace {

NodePtr duplicate(const Node& node) {
  NodePtr copy = make_node(node.op);
  for (const NodePtr& input : node.inputs) copy->inputs.push_back(duplicate(*input));
  return copy;
}

void rename_new_columns(Node& node, ColumnIds& ids, Replacements& renamed) {
  if (auto* const scan = node.as<Scan>()) {
    const ColumnId first = ids.take(scan->table->fields().columns().size());
    for (const size_t column : scan->columns)
      renamed.add(scan->first + column,
                  make_input(first + column, scan->table->fields().columns()[column].type));
    scan->first = first;
    return;
  }
  for_new_columns(node, [&](ColumnId& id, Type type) {
    const ColumnId old = std::exchange(id, ids.take());
    renamed.add(old, make_input(id, type));
  });
  if (auto* const recursion = node.as<Recursion>()) {
    const ColumnId old = std::exchange(recursion->name, ids.take());
    renamed.add(old, make_input(recursion->name, {}));
  }
}

}  // namespace

ExprPtr Replacements::find(ColumnId id) const {
  const auto found = exprs_.find(id);
  return found == exprs_.end() ? nullptr : found->second;
}

ExprPtr Replacements::in(const ExprPtr& expr) const {
  return replace_inputs(expr, [this](const Expr& input) { return find(input.index); });
}

void Replacements::apply(Node& node) const {
  for_exprs(node, [this](ExprPtr& expr) { expr = in(expr); });
}

Copy copy_of(const Node& root, ColumnIds& ids) {
  Copy copy{duplicate(root)};
  for_nodes(*copy.plan, [&](Node& node) { rename_new_columns(node, ids, copy.columns); });
  for_nodes(*copy.plan, [&](Node& node) {
    copy.columns.apply(node);
    auto* const table = node.as<WorkingTable>();
    if (const ExprPtr name = table != nullptr ? copy.columns.find(table->name) : nullptr)
      table->name = name->index;
  });
  return copy;
}

SharedRows::SharedRows(NodePtr plan, std::vector<ExprPtr> columns, std::string name, ColumnIds& ids)
    : columns_(std::move(columns)) {
  const ColumnSet offered = columns_of(*plan);
  std::vector<Computed> computed;
  for (ExprPtr& column : columns_) {
    if (column->op != Op::Input || !contains(offered, column->index))
      column = computed.emplace_back(Computed{ids.take(), column}).input();
  }
  cte_ = std::make_shared<Cte>(
      Cte{std::move(name), make_project(std::move(plan), std::move(computed))});
  is_dependent_ = !free_columns(*cte_->plan).empty();
}

NodePtr SharedRows::read(ColumnId first, ColumnIds& ids) const {
  std::vector<Computed> columns;
  columns.reserve(columns_.size());
  for (const ExprPtr& column : columns_) columns.push_back({first + columns.size(), column});
  if (!is_dependent_) return make_node(CteRef{cte_, std::move(columns)});
  Copy copy = copy_of(*cte_->plan, ids);
  for (Computed& column : columns) column.expr = copy.columns.in(column.expr);
  return make_project(std::move(copy.plan), std::move(columns));
}

Copy SharedRows::read(ColumnIds& ids) const {
  ColumnId next = ids.take(columns_.size());
  Copy copy{read(next, ids)};
  for (const ExprPtr& column : columns_)
    copy.columns.add(column->index, make_input(next++, column->type));
  return copy;
}

std::function<Copy()> share(NodePtr& node, std::string name, ColumnIds& ids) {
  Copy original = copy_of(*node, ids);
  const ColumnSet own = columns_of(*node);
  std::vector<ExprPtr> columns;
  for (const ColumnId id : own) columns.push_back(original.columns.find(id));
  const SharedRows rows(std::move(original.plan), columns, std::move(name), ids);
  std::function<Copy()> read = [rows, own, columns, &ids] {
    Copy copy = rows.read(ids);
    for (size_t at = 0; at < own.size(); ++at)
      copy.columns.add(own[at], copy.columns.in(columns[at]));
    return copy;
  };
  if (rows.is_dependent()) return read;
  node = rows.read(0, ids);
  for (size_t at = 0; at < own.size(); ++at) node->as<CteRef>()->columns[at].id = own[at];
  return read;
}

}  // namespace sluice::logical
