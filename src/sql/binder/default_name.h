#pragma once

#include <string>

#include "sql/parser/syntax.h"

namespace sluice::sql {

// What DuckDB calls a column that has no alias, such as `count_star()` or `(x + 1)`.
[[nodiscard]] std::string default_name(const syntax::Node& expr);

}  // namespace sluice::sql
