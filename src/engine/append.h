#pragma once

#include "exec/tables.h"

namespace sluice::engine {

// Adds the rows to a table, matching columns by name. One that they lack is NULL. Unlike INSERT,
// whose casts the user can see, this fails if a value would change.
void append_rows(std::string_view name, Table& rows, exec::Tables& tables, Workers& workers);

}  // namespace sluice::engine
