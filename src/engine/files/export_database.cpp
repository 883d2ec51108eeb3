#include "engine/files/statements.h"
#include "engine/files/transfer.h"
#include "function/binding/build.h"

namespace sluice::engine {
namespace {

Type declared_leaf(Type type) { return type.id == TypeId::Null ? TypeId::Integer : type; }

// Parquet has no integer of 39 digits, and its intervals have neither signs nor microseconds.
// Both engines cast text to the column's type as they load it.
Type stored_leaf(Type type) {
  const bool is_text = type.id == TypeId::HugeInt || type.id == TypeId::Enum ||
                       type.id == TypeId::Interval || type.id == TypeId::Period;
  return is_text ? TypeId::Text : declared_leaf(type);
}

bool has_unnamed_fields(Type type) {
  return type.is_nested() && std::ranges::any_of(type.children(), [&](const TypeChild& child) {
           return (type.id == TypeId::Struct && child.name.empty()) ||
                  has_unnamed_fields(child.type);
         });
}

sql::ExportedTable describe_for_export(const std::string& name, const Schema& schema) {
  sql::ExportedTable table{name};
  for (const Field& field : schema) {
    if (!field.unsupported.empty())
      fail(ErrorKind::Unsupported, "table \"{}\": {}", name, explain_unsupported(field));
    if (has_unnamed_fields(field.type))
      fail(ErrorKind::Unsupported,
           R"(table "{}": column "{}" has a struct whose fields have no names; cast it first)",
           name, field.name);
    table.columns.push_back({field.name, field.type.with_leaves(declared_leaf)});
  }
  return table;
}

Task<Done> export_table(TablePtr table, sql::CopyTo copy, Session& session) {
  copy.query = co_await plan_over(std::move(table), "FROM \"rows\"", session);
  for (logical::Output& output : copy.query.outputs)
    output.expr = binding::cast_to(output.expr->type.with_leaves(stored_leaf), output.expr);
  co_await session.database->store->copy_to(std::move(copy), session);
  session.database->router.end_statement();
  co_return Done{};
}

}  // namespace

Task<Done> export_database(sql::TransferDatabase transfer, Session& session) {
  Catalog catalog = session.catalog();
  sql::ExportedDatabase exported{.schemas = catalog.schemas()};
  for (const std::string& name : catalog.names()) {
    if (const TablePtr table = catalog.find(name)) {
      exported.tables.push_back(describe_for_export(name, table->schema()));
    } else {
      exported.views.push_back({name, *catalog.find_view(name)});
      catalog.erase(name);
    }
  }
  // This finds their order, and any that would make an import fail.
  exported.views = co_await create_views(std::move(exported.views), catalog, session);

  const std::unique_ptr<ExportTarget> folder =
      session.database->store->begin_export(transfer.folder);
  for (sql::ExportedTable& table : exported.tables) {
    io::ExportFile file = folder->add_file(table.name);
    table.file = std::move(file.final_path);
    sql::CopyTo copy{.path = std::move(file.path_to_write),
                     .format = {.kind = Format::Parquet, .codec = transfer.codec}};
    co_await export_table(catalog.find(table.name), std::move(copy), session);
  }
  io::ExportScripts scripts{sql::schema_script(exported, catalog),
                            sql::load_script(exported, catalog)};
  co_return co_await folder->commit(std::move(scripts));
}

}  // namespace sluice::engine
