#include <fmt/ranges.h>

#include "base/url.h"
#include "engine/files/statements.h"
#include "engine/files/transfer.h"
#include "function/binding/build.h"
#include "types/keywords.h"

namespace sluice::engine {
namespace {

Type leaf_with_months(Type type) { return type.id == TypeId::Interval ? TypeId::Period : type; }

// A column that is declared INTERVAL holds no months, so one that has some needs the wider type.
Task<Type> type_to_hold(TablePtr file, size_t column, Type declared, Session& session) {
  const Type wider = declared.with_leaves(leaf_with_months);
  if (wider == declared) co_return declared;
  logical::Plan plan = co_await plan_over(std::move(file), "FROM \"rows\"", session);
  plan.outputs = {plan.outputs[column]};
  try {
    plan.outputs[0].expr = binding::cast_to(declared, plan.outputs[0].expr);
    co_await plan_to_table(std::move(plan), session);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) throw;
    co_return wider;
  }
  co_return declared;
}

Task<TablePtr> open_rows(std::string path, Database& database) {
  FileRequest request{FileFormat::Parquet, {std::move(path)}, {{"hive_partitioning", "false"}}};
  std::shared_ptr<Pending> arrival;
  while (true) {
    try {
      co_return database.host.open_files(request, database.tables);
    } catch (const exec::NotArrived& wanted) {
      arrival = wanted.files;
    }
    co_await Until{*arrival};
  }
}

// The columns match by position, as those of COPY do.
Task<TablePtr> read_rows(std::string path, Schema columns, Session& session) {
  const TablePtr file = co_await open_rows(path, *session.database);
  if (file->schema().size() != columns.size())
    fail(ErrorKind::File, "it has {} columns, but \"{}\" has {}", columns.size(),
         without_secrets(path), file->schema().size());
  logical::Plan plan = co_await plan_over(file, "FROM \"rows\"", session);
  for (size_t at = 0; at < columns.size(); ++at) {
    columns[at].type = co_await type_to_hold(file, at, columns[at].type, session);
    plan.outputs[at].expr = binding::cast_to(columns[at].type, plan.outputs[at].expr);
  }
  std::vector<Segment> segments = co_await plan_to_table(std::move(plan), session);
  co_return make_table(std::move(columns), std::move(segments));
}

// The file lacks a generated column, so that is computed once, here.
Task<TablePtr> load_table(const sql::ExportedTable& table, std::string folder, Session& session) {
  if (table.file.empty()) co_return make_table(table.columns, {});
  Schema stored;
  std::vector<std::string> items;
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const Field& field = table.columns[at];
    items.push_back(spelled_name(field.name));
    if (table.formulas[at].empty()) {
      stored.push_back(field);
    } else {
      items.back() = fmt::format("CAST(({}) AS {}) AS {}", table.formulas[at], field.type.name(),
                                 items.back());
    }
  }
  TablePtr rows = co_await read_rows(folder + '/' + table.file, stored, session);
  if (stored.size() == items.size()) co_return rows;
  const std::string query = fmt::format("SELECT {} FROM \"rows\"", fmt::join(items, ", "));
  logical::Plan plan = co_await plan_over(std::move(rows), query, session);
  Schema schema = plan.schema();
  std::vector<Segment> segments = co_await plan_to_table(std::move(plan), session);
  co_return make_table(std::move(schema), std::move(segments));
}

void require_free_name(const std::string& name, const Catalog& catalog) {
  if (catalog.find(name) || catalog.find_view(name) != nullptr)
    fail(ErrorKind::Binding, "\"{}\" already exists, so nothing was imported", name);
}

void reserve_names(const sql::ExportedDatabase& found, Catalog& catalog) {
  for (const auto& [name, type] : found.named_types.types()) {
    if (catalog.find_type(name).value_or(type) != type)
      fail(ErrorKind::Binding, "the type \"{}\" already exists, so nothing was imported", name);
    catalog.name_type(name, type);
  }
  for (const sql::ExportedTable& table : found.tables) {
    require_free_name(table.name, catalog);
    require_few_columns(table.columns.size());
    catalog.put(table.name, make_table(table.columns, {}));
  }
  for (const sql::ExportedView& view : found.views) require_free_name(view.name, catalog);
}

Task<Done> import_table(const sql::ExportedTable& table, const std::string& folder,
                        Catalog& catalog, Session& session) {
  try {
    TablePtr loaded = co_await load_table(table, folder, session);
    exec::measure_distributions(*loaded, session.database->workers);
    catalog.replace(table.name, std::move(loaded));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    fail(error.kind(), "table \"{}\": {}", table.name, error.what());
  }
  co_return Done{};
}

}  // namespace

Task<Done> import_database(std::string folder, Session& session) {
  Database& database = *session.database;
  const io::ExportScripts scripts = co_await database.store->read_export(folder);
  sql::ExportedDatabase found = sql::read_scripts(scripts.schema, scripts.load);
  // All is made in a copy, which takes the catalogue's place at the end.
  Catalog catalog = session.catalog();
  for (const std::string& schema : found.schemas) {
    const sql::Statement create =
        co_await bind_in(catalog, "CREATE SCHEMA IF NOT EXISTS " + spelled_name(schema), session);
    if (std::holds_alternative<sql::ChangeSchema>(create)) catalog.put_schema(schema);
  }
  reserve_names(found, catalog);
  for (const sql::ExportedTable& table : found.tables)
    co_await import_table(table, folder, catalog, session);
  co_await create_views(std::move(found.views), catalog, session);
  // A host may turn a notice into an error, so it comes before the change.
  if (!found.left_out.empty())
    database.workers.notify(
        fmt::format("IMPORT DATABASE left out: {}", fmt::join(found.left_out, "; ")));
  database.tables.adopt(std::move(catalog));
  co_return Done{};
}

}  // namespace sluice::engine
