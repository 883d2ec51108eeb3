#pragma once

#include "engine/session.h"

namespace sluice::engine {

// Adds the rows to a table, matching columns by name. One that they lack is NULL. Unlike INSERT,
// whose casts the user can see, this fails if a value would change.
void append_rows(std::string_view name, Table& rows, Session& session);

}  // namespace sluice::engine
