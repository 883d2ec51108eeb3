#pragma once

#include "io/io.h"

namespace sluice::engine {

// DESCRIBE's rows, with DuckDB's columns.
[[nodiscard]] io::Rows describe_schema(const Schema& schema);
[[nodiscard]] io::Rows list_names(std::span<const std::string> names);
// One row of statistics for each column.
[[nodiscard]] io::Rows profile_table(Table& table, Workers& workers);

}  // namespace sluice::engine
