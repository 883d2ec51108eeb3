// COLUMNS(...), and a star with REPLACE or RENAME, written out as an item for each column.
#pragma once

#include "sql/binder/binder.h"

namespace sluice::sql {

[[nodiscard]] bool stands_for_columns(const syntax::Node& node);
// It also takes a plain star.
[[nodiscard]] std::vector<syntax::Item> expand_columns(const syntax::Item& item, const Scope& scope,
                                                       const BindContext& context);

// A name that reaches just this column.
[[nodiscard]] syntax::Node name_of_column(Scope::Entry column, size_t offset);
// Those of the scope's columns that none of the expressions names.
[[nodiscard]] std::vector<Scope::Entry> columns_besides(std::span<const syntax::Node> exprs,
                                                        const Scope& scope);

}  // namespace sluice::sql
