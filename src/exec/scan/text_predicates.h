#pragma once

#include "function/expr.h"
#include "io/io.h"

namespace sluice::exec {

// One for each text column of the query's table that its filter tests without any other column, or
// of which the readers of the kept rows need only one number, such as its length.
[[nodiscard]] io::TextPredicates text_predicates_for(const ExprPtr& filter, const Schema& schema,
                                                     std::vector<ExprPtr> readers);

}  // namespace sluice::exec
