#pragma once

#include "io/io.h"
#include "sql/query.h"

namespace sluice::engine {

// One for each text column of the query's table that its filter tests without any other column.
[[nodiscard]] io::TextScreens text_screens_for(const sql::Query& query);

}  // namespace sluice::engine
