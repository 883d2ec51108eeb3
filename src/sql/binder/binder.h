// Resolves names and types, and turns a query's syntax into a logical plan.
#pragma once

#include "logical/copy.h"
#include "sql/binder/calls/literals.h"
#include "sql/binder/scope.h"
#include "sql/script.h"
#include "sql/statement.h"

namespace sluice::sql {

struct BoundQuery {
  logical::NodePtr plan;
  // An untyped NULL keeps the type Null here, though its output is an INTEGER.
  Schema schema;
  std::vector<ExprPtr> outputs;  // Over the plan's columns.
};

// What a FROM clause gives.
struct Relation {
  logical::NodePtr plan;
  Scope scope;
};

struct Enclosing;
struct WithClause;

// A recursive WITH table, while its query is being bound.
struct Recursing {
  const syntax::CommonTable& table;
  logical::ColumnId name = 0;
  std::optional<Schema> schema;  // Known once the rows that it starts from are bound.
  bool is_read = false;
};

// The WITH tables that a query can see, innermost first.
struct VisibleTables {
  WithClause* clause = nullptr;
  size_t count = 0;  // Of the clause's tables, from its first.
  const VisibleTables* outer = nullptr;
  Recursing* recursing = nullptr;
};

// The views that are being bound, innermost first.
struct OpenView {
  const View* view = nullptr;
  const OpenView* outer = nullptr;
  std::string prefix;  // Of the names in its schema.
};

// What grows as one statement is bound.
struct BindState {
  size_t queries = 0;
  size_t answers = 0;  // To `ValuesWanted`, that have been used.
  u64 seeds = 0;
  logical::ColumnIds ids;
  std::vector<logical::Subquery> subqueries;
};

struct BindContext {
  const Environment& environment;
  const ParameterValues& parameters;
  BindState& state;
  const VisibleTables* with = nullptr;
  const OpenView* views = nullptr;
  Enclosing* outer = nullptr;  // Where a name that is unknown here may be a column.
  unsigned depth = 0;
  unsigned levels = 0;  // Of the expressions around a subquery.

  // These two refuse the feature where it cannot work.
  [[nodiscard]] const Circumstances& circumstances(std::string_view feature, size_t offset) const;
  // Each round of a recursive table would draw the same numbers again.
  [[nodiscard]] ExprPtr new_seed(std::string_view feature, size_t offset) const;
  [[nodiscard]] bool is_in_recursion() const;
};

// Each of its tables is bound once, where it is first read.
struct WithClause {
  struct Bound {
    logical::SharedRows rows;
    Schema schema;
  };

  std::span<const syntax::CommonTable> tables;
  Enclosing* outer = nullptr;
  std::vector<std::optional<Bound>> bound;
};

[[nodiscard]] Relation bind_source(const syntax::Source& source, const BindContext& context);
// Whether a file's text can be read as the type, and needs no cast.
[[nodiscard]] bool readers_give(Type type);
// A query's rows as a source of that name.
[[nodiscard]] Relation as_relation(BoundQuery query, std::string name,
                                   std::span<const syntax::Name> renamed, BindState& state);
// Nothing if no WITH table has the name.
[[nodiscard]] std::optional<BoundQuery> bind_common_table(const syntax::Name& name,
                                                          BindContext context);
void check_distinct_names(std::span<const syntax::CommonTable> tables);
[[nodiscard]] Relation bind_join(const syntax::Source& join, const BindContext& context);

// These are in sources/.
// Null unless it is a series of constants. The second binds any other.
[[nodiscard]] TablePtr bind_series(const syntax::Source& call, const BindContext& context);
[[nodiscard]] BoundQuery bind_items(const syntax::Source& call, const BindContext& context);
// Null for any name but those of information_schema.
[[nodiscard]] TablePtr find_catalog_table(std::string_view name, const Catalog& catalog);
[[nodiscard]] TablePtr table_of_functions();
// DESCRIBE's rows, with DuckDB's columns.
[[nodiscard]] TablePtr table_of_description(const syntax::Select& query,
                                            const BindContext& context);
[[nodiscard]] BoundQuery bind_pivot(const syntax::Source& source, const BindContext& context);
[[nodiscard]] BoundQuery bind_unpivot(const syntax::Source& source, const BindContext& context);
// The sample may be null.
[[nodiscard]] Relation sample_of(Relation rows, const syntax::Sample* sample,
                                 const BindContext& context);

// Gives a cell of VALUES its column's type.
using CellCast = std::function<ExprPtr(const ExprPtr& cell, const Field& field)>;
// Without a `schema`, each column has the type in which its cells meet.
[[nodiscard]] BoundQuery bind_values(std::span<const std::vector<syntax::Node>> rows,
                                     const BindContext& context, Schema schema = {},
                                     const CellCast& cast = {});

// Resolves the FROM clause, then binds the rest against it.
[[nodiscard]] BoundQuery bind_query(const syntax::Select& select, BindContext context,
                                    Recursing* recursing = nullptr);
// Everything but the FROM clause.
[[nodiscard]] BoundQuery bind_clauses(const syntax::Select& select, Relation source,
                                      const BindContext& context);
// A query whose source is a SetOperation. Its last branch may read what is `recursing`.
[[nodiscard]] BoundQuery bind_set_operation(const syntax::Select& select,
                                            const BindContext& context, Recursing* recursing);
// Adds the sort, then LIMIT and OFFSET.
[[nodiscard]] logical::NodePtr sort_and_limit(logical::NodePtr plan, std::vector<SortKey> order,
                                              const syntax::Select& select,
                                              const BindContext& context);
// A statement's own query, which takes the subqueries that were found in its expressions.
[[nodiscard]] logical::Plan finish_plan(BoundQuery bound, BindState& state);

// The index of the column that a whole number stands for, if the node is one.
[[nodiscard]] std::optional<size_t> bind_position(const syntax::Node& node, size_t columns);
// A path or an option.
[[nodiscard]] std::string constant_text(const syntax::Node& node, const BindContext& context);
// Everything but its query.
[[nodiscard]] CopyTo bind_copy_target(const syntax::Statement& copy, const Schema& schema,
                                      const BindContext& context);
[[nodiscard]] std::optional<io::Codec> codec_named(std::string_view word);
[[nodiscard]] TransferDatabase bind_transfer(const syntax::Statement& statement,
                                             const BindContext& context);
[[nodiscard]] Insert bind_insert(const syntax::Statement& insert, const BindContext& context);
[[nodiscard]] Insert bind_copy_from(const syntax::Statement& copy, const BindContext& context);
// UPDATE or DELETE.
[[nodiscard]] Change bind_row_change(const syntax::Statement& statement,
                                     const BindContext& context);
[[nodiscard]] Statement bind_alter(const syntax::Statement& alter, const BindContext& context);
// CREATE TYPE or DROP TYPE.
[[nodiscard]] Statement bind_type(const syntax::Statement& statement, const BindContext& context);
// CREATE SCHEMA or DROP SCHEMA.
[[nodiscard]] Statement bind_schema(const syntax::Statement& statement, const Catalog& catalog);

[[noreturn]] void fail_unknown_table(const syntax::Name& name, const BindContext& context);

}  // namespace sluice::sql
