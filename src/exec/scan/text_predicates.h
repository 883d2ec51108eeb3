#pragma once

#include "function/expr.h"
#include "io/io.h"

namespace sluice::exec {

// One for each text column of the query's table that its filter tests without any other column.
[[nodiscard]] io::TextPredicates text_predicates_for(const ExprPtr& filter, const Schema& schema,
                                                     std::vector<size_t> read_elsewhere);

}  // namespace sluice::exec
