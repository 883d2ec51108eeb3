#pragma once

#include "io/io.h"

namespace sluice::engine {

// Of a small table in memory, without a plan or a back end.
[[nodiscard]] io::Rows list_table(Table& table, Workers& workers);
[[nodiscard]] io::Rows list_names(std::span<const std::string> names);
// One row of statistics for each column.
[[nodiscard]] io::Rows profile_table(Table& table, Workers& workers);

}  // namespace sluice::engine
