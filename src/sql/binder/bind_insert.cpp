#include <numeric>

#include "sql/binder/binder.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/insertion.h"
#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

// Where in the table each given column goes.
std::vector<size_t> places_of(std::span<const syntax::Name> names, const Schema& table) {
  std::vector<size_t> places(names.empty() ? table.size() : 0);
  std::iota(places.begin(), places.end(), 0);
  for (const syntax::Name& name : names)
    places.push_back(
        placed_at(name.offset, [&] { return place_of_column(name.text, table, places); }));
  return places;
}

void check_width(size_t given, size_t wanted, size_t offset) {
  if (given != wanted)
    fail_at(ErrorKind::Binding, offset, "{} values were given for {} columns", given, wanted);
}

// Each cell is cast by itself, so the cells of a column need no type in common.
Query rows_of_values(const syntax::Statement& insert, const Schema& table,
                     std::span<const size_t> places, const ParameterValues& parameters) {
  Schema schema;
  Batch batch{.rows = insert.rows.size()};
  for (const size_t place : places) {
    schema.push_back(table[place]);
    batch.columns.emplace_back(table[place].type, 0);
  }
  for (const std::vector<syntax::Node>& row : insert.rows) {
    check_width(row.size(), places.size(), row.front().offset);
    for (size_t column = 0; column < row.size(); ++column) {
      const ExprPtr given = bind_constant(row[column], parameters).expr;
      const size_t offset = row[column].offset;
      const ExprPtr value =
          placed_at(offset, [&] { return cast_for_column(schema[column], given); });
      batch.columns[column].append(constant_value(value, value->type, offset));
    }
  }
  Workers this_thread(1);
  return every_column_of(make_table(std::move(schema), {encode_segment(batch, this_thread)}));
}

}  // namespace

Insert bind_insert(const syntax::Statement& insert, const BindContext& context) {
  const syntax::Name& name = insert.table.name;
  const TablePtr table = placed_at(
      name.offset, [&] { return table_to_extend(name.text, context.environment.catalog); });
  const Schema& schema = table->schema();
  std::vector<size_t> places = places_of(insert.table.columns, schema);
  Query query;
  if (insert.query) {
    BoundQuery bound = bind_outermost(*insert.query, context);
    std::vector<syntax::Name> names;
    for (const Field& field : bound.schema) {
      require_readable(field, insert.query->offset);
      names.push_back({field.name, insert.query->offset});
    }
    if (insert.by_name) places = places_of(names, schema);
    check_width(names.size(), places.size(), insert.query->offset);
    query = std::move(bound.query);
  } else {
    query = rows_of_values(insert, schema, places, context.parameters);
  }
  const std::vector<Output> given = std::exchange(query.outputs, {});
  for (const Field& field : schema) query.outputs.push_back({field.name, null_of(field.type)});
  for (size_t column = 0; column < places.size(); ++column) {
    query.outputs[places[column]].expr = placed_at(
        name.offset, [&] { return cast_for_column(schema[places[column]], given[column].expr); });
  }
  return {name.text, std::move(query)};
}

}  // namespace sluice::sql
