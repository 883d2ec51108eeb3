#pragma once

#include "sql/binder/calls/literals.h"
#include "sql/binder/scope.h"
#include "sql/query.h"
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

// The views that are being bound, innermost first.
struct OpenView {
  const View* view = nullptr;
  const OpenView* outer = nullptr;
};

// What grows as one statement is bound.
struct BindState {
  size_t queries = 0;
  std::vector<Subquery> subqueries;
};

struct BindContext {
  const Environment& environment;
  const ParameterValues& parameters;
  BindState& state;
  const VisibleTables* with = nullptr;
  const OpenView* views = nullptr;
  unsigned depth = 0;
  unsigned levels = 0;  // Of the expressions around a subquery.
};

// Either a table or a subquery, with the name that qualifies its columns unless it has an alias.
struct Relation {
  std::string name;
  TablePtr table;
  std::optional<BoundQuery> subquery;
};

[[nodiscard]] Relation bind_source(const syntax::Source& source, const BindContext& context);
// Resolves the FROM clause, then binds the rest against it.
[[nodiscard]] BoundQuery bind_query(const syntax::Select& select, BindContext context);
// A statement's own query, which takes the subqueries that were found in its expressions.
[[nodiscard]] BoundQuery bind_outermost(const syntax::Select& select, const BindContext& context);
// Everything but the FROM clause.
[[nodiscard]] BoundQuery bind_clauses(const syntax::Select& select, const Scope& scope,
                                      Query source, const BindContext& context);
// A query whose source is a Union.
[[nodiscard]] BoundQuery bind_union(const syntax::Select& select, const BindContext& context);
// One whose source is a Join.
[[nodiscard]] BoundQuery bind_join(const syntax::Select& select, const BindContext& context);
// LIMIT and OFFSET.
void bind_slice(const syntax::Select& select, const ParameterValues& parameters, Query& query);
// The index of the column that a whole number stands for, if the node is one.
[[nodiscard]] std::optional<size_t> bind_position(const syntax::Node& node, size_t columns);

// A path or an option.
[[nodiscard]] std::string constant_text(const syntax::Node& node, const BindContext& context);
// Everything but its query.
[[nodiscard]] CopyTo bind_copy_target(const syntax::Statement& copy, const BindContext& context);

[[nodiscard]] Insert bind_insert(const syntax::Statement& insert, const BindContext& context);

[[noreturn]] void fail_unknown_table(const syntax::Name& name, const BindContext& context);

}  // namespace sluice::sql
