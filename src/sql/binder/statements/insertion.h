// How new rows' columns meet a table's, for INSERT and for `append`.
#pragma once

#include <span>

#include "function/expr.h"
#include "storage/catalog.h"

namespace sluice::sql {

// Throws unless it is a table that can take rows.
[[nodiscard]] TablePtr table_to_extend(std::string_view name, const Catalog& catalog);
// The place of a column among the table's. Throws if there is none, or if it is among `taken`.
[[nodiscard]] size_t place_of_column(std::string_view name, const Schema& table,
                                     std::span<const size_t> taken);
[[nodiscard]] ExprPtr cast_for_column(const Field& column, const ExprPtr& value);

}  // namespace sluice::sql
