// Tables that describe the database: information_schema, DESCRIBE and the list of functions.
#include "function/signatures.h"
#include "sql/binder/binder.h"

namespace sluice::sql {
namespace {

using TextRows = std::vector<std::vector<std::optional<std::string>>>;

// The cells of a column that is not text are numbers.
TablePtr table_of_texts(Schema schema, const TextRows& rows) {
  if (rows.empty()) return make_table(std::move(schema), {});
  Batch batch{.rows = rows.size()};
  for (size_t column = 0; column < schema.size(); ++column) {
    Vector& values = batch.columns.emplace_back(Vector::nulls(schema[column].type, rows.size()));
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::optional<std::string>& cell = rows[row][column];
      if (!cell) continue;
      values.set_state(row, State::Valid);
      if (values.type().id == TypeId::Text) {
        values.values<std::string_view>()[row] = *cell;
      } else {
        values.set_integer(row, std::stoi(*cell));
      }
    }
  }
  Workers this_thread(1);
  return make_table(std::move(schema), {encode_segment(batch, this_thread)});
}

Schema text_fields(WordList names) {
  std::vector<std::string_view> each;
  names.append_to(each);
  Schema schema;
  for (const std::string_view name : each) schema.push_back({std::string(name), TypeId::Text});
  return schema;
}

TablePtr table_of_tables(const Catalog& catalog) {
  TextRows rows;
  for (const std::string& name : catalog.names()) {
    const bool is_view = catalog.find_view(name) != nullptr;
    rows.push_back({"memory", catalog.schema_of(name), name.substr(catalog.schema_length(name)),
                    is_view ? "VIEW" : "BASE TABLE", is_view ? "NO" : "YES"});
  }
  return table_of_texts(
      text_fields({"table_catalog table_schema table_name table_type is_insertable_into"}), rows);
}

TablePtr table_of_columns(const Catalog& catalog) {
  Schema schema =
      text_fields({"table_catalog table_schema table_name column_name ordinal_position "
                   "column_default is_nullable data_type"});
  schema[4].type = TypeId::Integer;
  TextRows rows;
  for (const std::string& name : catalog.names()) {
    const View* const view = catalog.find_view(name);
    for (size_t place = 0;
         const Field& field : view != nullptr ? view->first_schema : catalog.find(name)->schema()) {
      rows.push_back({"memory", catalog.schema_of(name), name.substr(catalog.schema_length(name)),
                      field.name, std::to_string(++place), std::nullopt, "YES",
                      field.unsupported.empty() ? field.type.name() : field.unsupported});
    }
  }
  return table_of_texts(std::move(schema), rows);
}

}  // namespace

TablePtr find_catalog_table(std::string_view name, const Catalog& catalog) {
  if (name == "information_schema.tables") return table_of_tables(catalog);
  if (name == "information_schema.columns") return table_of_columns(catalog);
  if (name != "information_schema.schemata") return nullptr;
  TextRows rows{{"memory", "main"}};
  for (const std::string& schema : catalog.schemas()) rows.push_back({"memory", schema});
  return table_of_texts(text_fields({"catalog_name schema_name"}), rows);
}

TablePtr table_of_description(const syntax::Select& query, const BindContext& context) {
  const BoundQuery bound = bind_query(query, context);
  TextRows rows;
  for (size_t place = 0; const Field& field : bound.schema) {
    const Type type = bound.outputs[place++]->type;
    rows.push_back({field.name, field.unsupported.empty() ? type.name() : field.unsupported, "YES",
                    std::nullopt, std::nullopt, std::nullopt});
  }
  return table_of_texts(text_fields({"column_name column_type null key default extra"}), rows);
}

TablePtr table_of_functions() {
  TextRows rows;
  for (const FunctionFamily& family : function_families()) {
    for (const Signature& signature : family.signatures) {
      std::vector<std::string_view> names;
      signature.names.append_to(names);
      for (const std::string_view name : names) {
        rows.push_back({std::string(name), std::string(signature.parameters),
                        std::string(family.name), std::string(signature.meaning)});
      }
    }
  }
  return table_of_texts(text_fields({"name parameters family meaning"}), rows);
}

}  // namespace sluice::sql
