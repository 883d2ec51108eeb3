// EXPORT DATABASE and IMPORT DATABASE. Only `Database::transfer` leads here, so a browser's
// download has none of it.
#pragma once

#include "engine/engine.h"
#include "sql/export/scripts.h"

namespace sluice::engine {

Task<Done> transfer_database(sql::TransferDatabase transfer, Session& session);
Task<Done> export_database(sql::TransferDatabase transfer, Session& session);
Task<Done> import_database(std::string folder, Session& session);

// These two are steps of statement.cpp.
Task<sql::Statement> bind_statement(const sql::Script& script, Session& session);
Task<std::vector<Segment>> plan_to_table(logical::Plan plan, Session& session);

// Binds a statement that sees only this catalogue's names.
Task<sql::Statement> bind_in(const Catalog& catalog, std::string text, Session& session);
// A query over `rows`, which it calls "rows".
Task<logical::Plan> plan_over(TablePtr rows, std::string query, Session& session);

// Creates the views in the catalogue, each after those that it reads, and returns them in that
// order. In a schema, they look for a table as DuckDB's do if `are_duckdbs`.
Task<std::vector<sql::ExportedView>> create_views(std::vector<sql::ExportedView> views,
                                                  bool are_duckdbs, Catalog& catalog,
                                                  Session& session);

// The type, with `change` applied to each that is not nested within it.
[[nodiscard]] Type with_leaves(Type type, Type (*change)(Type));

}  // namespace sluice::engine
