#pragma once

#include "engine/session.h"

namespace sluice::engine {

// The rows in the schema's columns, matched by name. One that they lack is NULL. Unlike INSERT,
// whose casts the user can see, this fails if a value would change.
[[nodiscard]] std::vector<Segment> fit_rows(Table& rows, const Schema& schema, Workers& workers);

// Adds the rows to a table, once they fit.
void append_rows(std::string_view name, Table& rows, Session& session);

}  // namespace sluice::engine
