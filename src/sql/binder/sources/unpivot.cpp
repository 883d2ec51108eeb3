// UNPIVOT pairs each row with the numbers of the columns, and a CASE picks the name and the value.
#include "logical/idioms.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/columns.h"
#include "sql/binder/calls/rows.h"
#include "sql/binder/expression_binder.h"
#include "storage/series.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// The names of the columns in it, joined by underscores.
void append_unpivoted_name(const Node& node, const Scope& scope, std::string& name) {
  for (const Node& arg : node.args) append_unpivoted_name(arg, scope, name);
  const std::optional<Scope::Entry> column =
      node.kind == Kind::Column ? scope.find(node) : std::nullopt;
  if (column) name += (name.empty() ? "" : "_") + column->field->name;
}

std::vector<syntax::Item> unpivoted_items(const syntax::Pivot& pivot, const Scope& scope,
                                          const BindContext& context) {
  std::vector<syntax::Item> items;
  for (const syntax::Item& item : pivot.items) {
    if (item.expr.kind == Kind::Star || stands_for_columns(item.expr)) {
      std::ranges::move(expand_columns(item, scope, context), std::back_inserter(items));
      continue;
    }
    syntax::Item& own = items.emplace_back(item);
    // A string names a column here.
    if (own.expr.kind == Kind::String) own.expr.kind = Kind::Column;
    if (own.alias.empty()) append_unpivoted_name(own.expr, scope, own.alias);
  }
  return items;
}

ExprPtr value_by_number(const ExprPtr& number, std::span<const Operand> values) {
  std::vector<Operand> branches = {{number}};
  for (size_t place = 0; place + 1 < values.size(); ++place)
    branches.insert(branches.end(),
                    {{integer_of(number->type, static_cast<i128>(place))}, values[place]});
  branches.push_back(values.back());
  return typed(simple_case(branches));
}

}  // namespace

BoundQuery bind_unpivot(const syntax::Source& source, const BindContext& context) {
  const syntax::Pivot& pivot = *source.pivot;
  Relation rows = bind_source(pivot.source, context);
  const std::vector<syntax::Item> items = unpivoted_items(pivot, rows.scope, context);
  if (items.empty()) fail_at(ErrorKind::Binding, source.name.offset, "UNPIVOT needs a column");

  ExpressionBinder binder(rows.scope, context.parameters);
  std::vector<std::vector<Operand>> columns(1 + pivot.value_columns.size());  // The names first.
  std::vector<Node> used;
  for (const auto& [expr, name] : items) {
    const std::span<const Node> values = is_row(expr) ? std::span(expr.args) : std::span(&expr, 1);
    if (values.size() != pivot.value_columns.size()) {
      fail_at(ErrorKind::Binding, expr.offset, "{} values were given for {} columns", values.size(),
              pivot.value_columns.size());
    }
    columns[0].push_back({text_of(name)});
    for (size_t at = 0; at < values.size(); ++at)
      columns[at + 1].push_back(binder.bind(values[at]).value);
    used.push_back(expr);
  }

  logical::ColumnIds& ids = context.state.ids;
  const ExprPtr row = make_input(ids.take(), TypeId::BigInt);
  logical::NodePtr numbers = logical::make_scan(
      make_series_table({"column", TypeId::BigInt}, {.rows = static_cast<u32>(items.size())}),
      "UNPIVOT", ids);
  const ExprPtr number = make_input(numbers->as<logical::Scan>()->first, TypeId::BigInt);
  BoundQuery bound;
  for (const Scope::Entry column : columns_besides(used, rows.scope)) {
    bound.schema.push_back(*column.field);
    bound.outputs.push_back(typed(binder.pass_column(column, source.name.offset).value.expr));
  }
  std::vector<ExprPtr> has_values;
  for (size_t at = 0; at < columns.size(); ++at) {
    const ExprPtr value =
        placed_at(source.name.offset, [&] { return value_by_number(number, columns[at]); });
    bound.schema.push_back(
        {at == 0 ? pivot.name_column : pivot.value_columns[at - 1].text, value->type});
    bound.outputs.push_back(value);
    if (at > 0 && !pivot.keeps_nulls)
      has_values.push_back(negation(call(Op::IsNull, TypeId::Boolean, {value})));
  }
  bound.plan = logical::make_node(logical::Join{},
                                  logical::number_rows(std::move(rows.plan), {}, {}, row->index),
                                  std::move(numbers));
  // The optimiser drops the sort where nothing sees the order.
  bound.plan =
      logical::make_node(logical::Sort{{{row}, {number}}},
                         logical::make_filter(std::move(bound.plan), std::move(has_values)));
  return bound;
}

}  // namespace sluice::sql
