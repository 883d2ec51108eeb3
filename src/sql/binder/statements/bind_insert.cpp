#include <numeric>

#include "base/word_list.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/statements/insertion.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"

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

void check_value_count(size_t given, size_t wanted, size_t offset) {
  if (given != wanted)
    fail_at(ErrorKind::Binding, offset, "{} values were given for {} columns", given, wanted);
}

// Each cell is cast by itself, so the cells of a column need no type in common.
BoundQuery rows_of_values(const syntax::Statement& insert, const Schema& table,
                          std::span<const size_t> places, const BindContext& context) {
  Schema schema;
  for (const size_t place : places) schema.push_back(table[place]);
  for (const std::vector<syntax::Node>& row : insert.rows)
    check_value_count(row.size(), places.size(), row.front().offset);
  return bind_values(
      insert.rows, context, std::move(schema),
      [](const ExprPtr& cell, const Field& field) { return cast_for_column(field, cell); });
}

// The reader of COPY FROM. CSV is the format of any file that does not name another.
syntax::Source reader_for(const syntax::Statement& copy, const BindContext& context) {
  syntax::Source reader{.kind = syntax::Source::Kind::Function, .paths = {copy.path}};
  std::string format = fold_name(constant_text(copy.path, context));
  if (format.ends_with(".gz") || format.ends_with(".zst")) format.resize(format.rfind('.'));
  format.erase(0, format.rfind('.') + 1);
  for (syntax::NamedArgument option : copy.options) {
    const std::string name = fold_name(option.name.text);
    if (name == "format") {
      format = fold_name(option.value.text);
      if (!WordList{"csv json parquet"}.contains(format))
        refuse_at(option.name.offset, "COPY FROM the format " + option.value.text);
      continue;
    }
    if (name == "delimiter") option.name.text = "delim";
    if (name == "null") option.name.text = "nullstr";
    reader.options.push_back(std::move(option));
  }
  reader.name = {"read_csv", copy.path.offset};
  if (WordList{"json jsonl ndjson"}.contains(format)) reader.name.text = "read_json";
  if (WordList{"parquet pq"}.contains(format)) reader.name.text = "read_parquet";
  return reader;
}

}  // namespace

// Text is read as the table's types, so that a code such as 007 keeps its zeros.
Insert bind_copy_from(const syntax::Statement& copy, const BindContext& context) {
  const syntax::Name& name = copy.table.name;
  const TablePtr table = placed_at(
      name.offset, [&] { return table_to_extend(name.text, context.environment.catalog); });
  syntax::Source reader = reader_for(copy, context);
  const bool is_csv = reader.name.text == "read_csv";
  const bool is_json = reader.name.text == "read_json";
  syntax::NamedArgument types{{"types", name.offset}};
  std::vector<syntax::Item> keys;
  for (const size_t place : places_of(copy.table.columns, table->schema())) {
    const Field& field = table->schema()[place];
    types.items.push_back({{},
                           {syntax::Kind::String, name.offset,
                            readers_give(field.type) ? field.type.name() : "VARCHAR"}});
    keys.push_back({{syntax::Kind::Column, copy.path.offset, field.name}});
  }
  if (is_csv) reader.options.push_back(std::move(types));
  syntax::Statement insert{.query = select_all(std::move(reader), copy.path.offset),
                           .table = copy.table};
  if (is_json) insert.query->items = std::move(keys);
  return bind_insert(insert, context);
}

Insert bind_insert(const syntax::Statement& insert, const BindContext& context) {
  const syntax::Name& name = insert.table.name;
  const TablePtr table = placed_at(
      name.offset, [&] { return table_to_extend(name.text, context.environment.catalog); });
  const Schema& schema = table->schema();
  std::vector<size_t> places = places_of(insert.table.columns, schema);
  BoundQuery bound = insert.query ? bind_query(*insert.query, context)
                                  : rows_of_values(insert, schema, places, context);
  if (insert.query) {
    std::vector<syntax::Name> names;
    for (const Field& field : bound.schema) {
      require_readable(field, insert.query->offset);
      names.push_back({field.name, insert.query->offset});
    }
    if (insert.by_name) places = places_of(names, schema);
    check_value_count(names.size(), places.size(), insert.query->offset);
  }

  logical::Plan query = finish_plan(std::move(bound), context.state);
  const std::vector<logical::Output> given = std::exchange(query.outputs, {});
  for (const Field& field : schema) query.outputs.push_back({field.name, null_of(field.type)});
  for (size_t column = 0; column < places.size(); ++column) {
    query.outputs[places[column]].expr = placed_at(
        name.offset, [&] { return cast_for_column(schema[places[column]], given[column].expr); });
  }
  return {name.text, std::move(query)};
}

}  // namespace sluice::sql
