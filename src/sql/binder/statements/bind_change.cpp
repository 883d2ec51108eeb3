// UPDATE, DELETE and ALTER TABLE.
#include <numeric>

#include "logical/columns.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/statements/insertion.h"
#include "storage/series.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using ChangeKind = syntax::Statement::Kind;

// One that changes nothing yet.
Change change_of(const syntax::Name& name, const BindContext& context) {
  const Catalog& catalog = context.environment.catalog;
  if (catalog.find_view(name.text) != nullptr)
    fail_at(ErrorKind::Binding, name.offset, "\"{}\" is a view, and only a table can be changed",
            name.text);
  Change change{.name = name.text, .table = catalog.find(name.text)};
  if (!change.table) fail_unknown_table(name, context);
  change.schema = change.table->schema();
  change.sources.resize(change.schema.size());
  std::iota(change.sources.begin(), change.sources.end(), 0);
  return change;
}

size_t place_of(const syntax::Name& column, const Change& change) {
  return placed_at(column.offset,
                   [&] { return place_of_column(column.text, change.schema, change.targets); });
}

bool has_column(const Schema& schema, std::string_view name) {
  return std::ranges::any_of(
      schema, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
}

// The statement's query over the table, with each row's number as its last output.
logical::Plan plan_of_change(const syntax::Statement& statement, const TablePtr& table,
                             const BindContext& context) {
  const syntax::Select& given = *statement.query;
  const std::string& name = statement.table.name.text;
  const bool has_alias = statement.kind <= ChangeKind::Delete && !statement.alias.text.empty();
  Relation rows{logical::make_scan(with_row_numbers(table), name, context.state.ids)};
  const logical::ColumnId first = rows.plan->as<logical::Scan>()->first;
  const logical::ColumnId number = first + table->schema().size();
  rows.scope = Scope(has_alias ? statement.alias.text : name, {table, &table->schema()}, first);
  if (given.from.kind != syntax::Source::Kind::None) {
    Relation others = bind_source(given.from, context);
    rows.plan = logical::make_node(logical::Join{}, std::move(rows.plan), std::move(others.plan));
    rows.scope.append(std::move(others.scope));
  }
  // The last item is a stand-in for the number.
  syntax::Select select{.offset = given.offset, .items = given.items, .where = given.where};
  select.items.push_back({{syntax::Kind::Null, given.offset}});
  BoundQuery bound = bind_clauses(select, std::move(rows), context);
  if (bound.outputs.size() != select.items.size() ||
      !logical::contains(logical::columns_of(*bound.plan), number))
    fail_at(ErrorKind::Binding, given.offset,
            "a new value must be one expression, without an aggregate");
  for (const logical::Node* node = bound.plan.get(); !node->inputs.empty();
       node = node->inputs[0].get()) {
    if (node->is<logical::Unnest>())
      fail_at(ErrorKind::Binding, given.offset, "a new value cannot contain unnest");
  }
  for (const Field& field : bound.schema) require_readable(field, given.offset);
  bound.outputs.back() = make_input(number, TypeId::BigInt);
  return finish_plan(std::move(bound), context.state);
}

void require_free(const syntax::Name& column, const Schema& schema) {
  if (has_column(schema, column.text))
    fail_at(ErrorKind::Binding, column.offset, "the table already has a column \"{}\"",
            column.text);
}

}  // namespace

Change bind_row_change(const syntax::Statement& statement, const BindContext& context) {
  Change change = change_of(statement.table.name, context);
  change.gives_count = true;
  change.query = plan_of_change(statement, change.table, context);
  for (const syntax::Name& column : statement.table.columns) {
    ExprPtr& value = change.query->outputs[change.targets.size()].expr;
    change.targets.push_back(place_of(column, change));
    const Field& field = change.schema[change.targets.back()];
    require_readable(field, column.offset);
    value = placed_at(column.offset, [&] { return cast_for_column(field, value); });
  }
  return change;
}

Statement bind_alter(const syntax::Statement& alter, const BindContext& context) {
  const Catalog& catalog = context.environment.catalog;
  const auto exists = [&](const syntax::Name& name) {
    return catalog.find(name.text) || catalog.find_view(name.text) != nullptr;
  };
  if (alter.conditional && !exists(alter.table.name)) return Nothing{};
  Change change = change_of(alter.table.name, context);
  Schema& schema = change.schema;
  if (alter.kind == ChangeKind::RenameTable) {
    change.new_name = change.name.substr(0, catalog.schema_length(change.name)) + alter.alias.text;
    if (exists({change.new_name}) && !equal_ignoring_case(change.new_name, change.name))
      fail_at(ErrorKind::Binding, alter.alias.offset, "\"{}\" already exists; DROP it first",
              alter.alias.text);
    return change;
  }
  const bool adds = alter.kind == ChangeKind::AddColumn;
  if (alter.column_is_conditional && has_column(schema, alter.column.text) == adds)
    return Nothing{};
  if (adds) {
    require_free(alter.column, schema);
    placed_at(alter.column.offset, [&] { require_few_columns(schema.size() + 1); });
    change.sources.push_back(schema.size());
    schema.push_back({alter.column.text});
  }
  const size_t place = place_of(alter.column, change);
  if (alter.kind == ChangeKind::RenameColumn) {
    if (!equal_ignoring_case(alter.alias.text, alter.column.text))
      require_free(alter.alias, schema);
    schema[place].name = alter.alias.text;
  } else if (alter.kind == ChangeKind::DropColumn) {
    if (schema.size() == 1)
      fail_at(ErrorKind::Binding, alter.column.offset,
              "this is the table's only column; DROP TABLE removes both");
    schema.erase(schema.begin() + static_cast<std::ptrdiff_t>(place));
    change.sources.erase(change.sources.begin() + static_cast<std::ptrdiff_t>(place));
  } else {
    change.query = plan_of_change(alter, change.table, context);
    change.targets = {place};
    schema[place] = {schema[place].name, change.query->outputs[0].expr->type};
  }
  return change;
}

}  // namespace sluice::sql
