#include "logical/plan.h"

#include <numeric>

#include "base/cancellation.h"
#include "base/error.h"

namespace sluice::logical {

Schema Plan::schema() const {
  Schema schema;
  schema.reserve(outputs.size());
  for (const Output& output : outputs)
    schema.push_back({output.name, output.expr->type, {}, output.origin});
  return schema;
}

std::optional<u64> row_count_of(const Vector& value) {
  if (!value.valid(0)) return std::nullopt;
  if (value.integer(0) < 0) fail(ErrorKind::Binding, "LIMIT and OFFSET cannot be negative");
  return static_cast<u64>(value.integer(0));
}

NodePtr make_node(Operator op, NodePtr first, NodePtr second) {
  Cancellation().check();
  auto node = std::make_unique<Node>(Node{std::move(op)});
  if (first) node->inputs.push_back(std::move(first));
  if (second) node->inputs.push_back(std::move(second));
  return node;
}

NodePtr make_scan(TablePtr table, const std::string& name, ColumnIds& ids) {
  std::vector<size_t> columns(table->schema().size());
  std::iota(columns.begin(), columns.end(), 0);
  const ColumnId first = ids.take(table->fields().columns().size());
  return make_node(Scan{std::move(table), name, name, first, std::move(columns)});
}

NodePtr make_one_row(ColumnIds& ids) {
  return make_scan(make_table({}, {Segment{.rows = 1}}), "", ids);
}

NodePtr make_filter(NodePtr input, std::vector<ExprPtr> conditions) {
  if (conditions.empty()) return input;
  return make_node(Filter{std::move(conditions)}, std::move(input));
}

NodePtr make_project(NodePtr input, std::vector<Computed> columns) {
  if (columns.empty()) return input;
  return make_node(Project{std::move(columns)}, std::move(input));
}

void bypass(NodePtr& node) {
  NodePtr input = std::move(node->inputs.front());
  node = std::move(input);
}

}  // namespace sluice::logical
