#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"

namespace sluice::sql {
namespace {

using Cells = std::vector<std::vector<Operand>>;  // By column.

bool has_inputs(const ExprPtr& expr) {
  return expr->op == Op::Input || std::ranges::any_of(expr->args, has_inputs);
}

Cells bind_cells(std::span<const std::vector<syntax::Node>> rows, ExpressionBinder& binder) {
  Cells cells(rows.front().size());
  for (const std::vector<syntax::Node>& row : rows) {
    if (row.size() != cells.size()) {
      fail_at(ErrorKind::Binding, row[0].offset, "this row has {} values, but the first has {}",
              row.size(), cells.size());
    }
    for (size_t column = 0; column < row.size(); ++column) {
      Term term = binder.bind(row[column]);
      forbid_aggregate(term, row[column], "VALUES");
      cells[column].push_back(std::move(term.value));
    }
  }
  return cells;
}

Schema schema_of_cells(const Cells& cells, const std::vector<syntax::Node>& first_row) {
  Schema schema;
  for (const std::vector<Operand>& column : cells) {
    const Type type = placed_at(first_row[schema.size()].offset,
                                [&] { return common_type(column, Meeting::Choice); });
    schema.push_back(
        {"col" + std::to_string(schema.size()), type.id == TypeId::Null ? TypeId::Integer : type});
  }
  return schema;
}

BoundQuery table_of_cells(const Cells& cells, std::span<const std::vector<syntax::Node>> rows,
                          const Schema& schema, BindState& state) {
  Batch batch{.rows = rows.size()};
  for (size_t column = 0; column < cells.size(); ++column) {
    Vector& values = batch.columns.emplace_back(schema[column].type, 0);
    for (size_t row = 0; row < rows.size(); ++row)
      values.append(
          constant_value(cells[column][row].expr, values.type(), rows[row][column].offset));
  }
  Workers this_thread(1);
  BoundQuery bound{logical::make_scan(make_table(schema, {encode_segment(batch, this_thread)}),
                                      "VALUES", state.ids),
                   schema};
  const logical::ColumnId first = bound.plan->as<logical::Scan>()->first;
  for (const Field& field : schema)
    bound.outputs.push_back(make_input(first + bound.outputs.size(), field.type));
  return bound;
}

// For cells that hold subqueries, or columns of the query around them.
BoundQuery union_of_cells(const Cells& cells, const Schema& schema, ExpressionBinder& binder,
                          BindState& state) {
  logical::UnionAll all;
  BoundQuery bound{logical::make_node({}), schema};
  for (const Field& field : schema) {
    all.columns.push_back({state.ids.take(), field.type});
    bound.outputs.push_back(all.columns.back().input());
  }
  for (size_t row = 0; row < cells.front().size(); ++row) {
    SubqueryJoiner joiner(binder.subqueries(), logical::make_one_row(state.ids), state.ids);
    std::vector<ExprPtr>& branch = all.branches.emplace_back();
    for (const std::vector<Operand>& column : cells)
      branch.push_back(joiner.join(column[row].expr));
    bound.plan->inputs.push_back(std::move(joiner.plan));
  }
  bound.plan->op = std::move(all);
  return bound;
}

}  // namespace

BoundQuery bind_values(std::span<const std::vector<syntax::Node>> rows, const BindContext& context,
                       Schema schema, const CellCast& cast) {
  const Scope no_columns;
  ExpressionBinder binder(no_columns, context.parameters, &context);
  Cells cells = bind_cells(rows, binder);
  if (schema.empty()) schema = schema_of_cells(cells, rows.front());
  bool is_constant = true;
  for (size_t column = 0; column < cells.size(); ++column) {
    for (size_t row = 0; row < rows.size(); ++row) {
      ExprPtr& cell = cells[column][row].expr;
      cell = placed_at(rows[row][column].offset, [&] {
        return cast ? cast(cell, schema[column]) : cast_to(schema[column].type, cell);
      });
      is_constant &= !has_inputs(cell);
    }
  }
  return is_constant ? table_of_cells(cells, rows, schema, context.state)
                     : union_of_cells(cells, schema, binder, context.state);
}

}  // namespace sluice::sql
