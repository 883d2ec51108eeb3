#pragma once

#include "io/io.h"
#include "sql/query.h"

namespace sluice::exec {

// One for each text column of the query's table that its filter tests without any other column.
[[nodiscard]] io::TextPredicates text_predicates_for(const sql::Query& query);

}  // namespace sluice::exec
