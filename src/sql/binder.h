#pragma once

#include "sql/literals.h"
#include "sql/query.h"
#include "sql/scope.h"
#include "sql/script.h"

namespace sluice::sql {

struct BoundQuery {
  Query query;
  // One for each output. An untyped NULL keeps the type Null here, though its output is an INTEGER.
  Schema schema;
  std::vector<Extent> extents;
};

// The WITH tables that a query can see, innermost first.
struct VisibleTables {
  std::span<const syntax::CommonTable> own;
  const VisibleTables* outer = nullptr;
};

struct BindContext {
  const Environment& environment;
  const ParameterValues& parameters;
  const VisibleTables* with = nullptr;
  unsigned depth = 0;
};

// Resolves the FROM clause, then binds the rest against it.
[[nodiscard]] BoundQuery bind_query(const syntax::Select& select, BindContext context);
// Everything but the FROM clause.
[[nodiscard]] BoundQuery bind_clauses(const syntax::Select& select, const Scope& scope,
                                      Query source, const ParameterValues& parameters);

[[noreturn]] void fail_unknown_table(const syntax::Name& name, const BindContext& context);

}  // namespace sluice::sql
