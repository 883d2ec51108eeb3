// What EXPORT DATABASE and IMPORT DATABASE share.
#pragma once

#include "engine/engine.h"
#include "sql/export/scripts.h"

namespace sluice::engine {

// Binds a statement that sees only this catalogue's names.
Task<sql::Statement> bind_in(const Catalog& catalog, std::string text, Session& session);
// A query over `rows`, which it calls "rows".
Task<logical::Plan> plan_over(TablePtr rows, std::string query, Session& session);

// Creates the views in the catalogue, each after those that it reads, and returns them in that
// order.
Task<std::vector<sql::ExportedView>> create_views(std::vector<sql::ExportedView> views,
                                                  Catalog& catalog, Session& session);

}  // namespace sluice::engine
