// What the binder makes of a statement: every name resolved and every expression typed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "function/window.h"
#include "sluice/sluice.h"
#include "storage/catalog.h"

namespace sluice::sql {

struct Output {
  std::string name;
  ExprPtr expr;
  OriginPtr origin;
};

struct Query;

// A query inside an expression. It reads nothing of the query around it, so it runs first.
struct Subquery {
  enum class Kind : u8 {
    Scalar,  // An Input stands for its one value.
    Exists,  // An Input stands for whether it has a row.
    List,    // An Input stands for all its values, as the second argument of an In.
  };
  Kind kind = Kind::Scalar;
  std::shared_ptr<const Query> query;  // Of one column.
};

// Subquery i of a statement is the Input that is i places past this one.
inline constexpr size_t kFirstSubqueryInput = size_t{1} << 30;

[[nodiscard]] inline bool is_subquery_input(const Expr& expr) {
  return expr.op == Op::Input && expr.index >= kFirstSubqueryInput;
}

// One source of a join.
struct Joined {
  std::shared_ptr<const Query> rows;
  // A row of the sources before it that matches none of these is kept, with NULLs.
  bool is_left = false;
  ExprPtr condition;  // Over the join's columns. Null if every pair of rows matches.
};

// Scan, filter, group, filter the groups, sort, slice, project.
// SELECT DISTINCT is a grouping, with a subquery below it if that groups already.
struct Query {
  // At most one is set. With none, the source is one row without columns.
  TablePtr table;
  std::shared_ptr<const Query> subquery;
  // UNION ALL: the rows of each in turn. Their outputs have the same types.
  std::vector<std::shared_ptr<const Query>> branches;
  // A join: the outputs of each in turn are its columns.
  std::vector<Joined> joined;
  // Only with a subquery, whose outputs they read. The source's columns are these, then those.
  std::vector<WindowCall> windows;

  // Inputs of these are the source's columns. They may name an unsupported column: the planner
  // refuses it if it is still in use once unused outputs of subqueries have been dropped.
  ExprPtr filter;
  bool grouped = false;  // True also for aggregates without keys.
  std::vector<ExprPtr> keys;
  std::vector<AggregateCall> aggregates;

  // When grouped, inputs of these are the keys followed by the aggregates.
  ExprPtr having;
  std::vector<SortKey> order;
  std::vector<Output> outputs;

  std::optional<u64> limit;
  u64 offset = 0;

  // A statement's outermost query holds them all, each after those that it uses. The planner sees
  // none: `with_subquery_values` has replaced their Inputs by then.
  std::vector<Subquery> subqueries;
};

// As they are.
[[nodiscard]] Query every_column_of(const TablePtr& table);

struct Select {
  Query query;
};

struct Explain {
  Query query;
  bool analyze = false;
};

// The columns of a table or query.
struct Describe {
  Schema schema;
};

struct Summarize {
  Query query;
};

// The binder has made column names distinct.
struct CopyTo {
  Query query;
  std::string path;
  Format format = Format::Csv;
  bool in_lines = false;  // JSON as an object on each line, and not as one array.
};

// Of tables and views, sorted.
struct ShowTables {
  std::vector<std::string> names;
};

// The binder has checked that the name is free or may be replaced, and made column names distinct.
struct CreateTable {
  std::string name;
  Query query;
};

// The query gives the table's columns, in their order and types.
struct Insert {
  std::string name;
  Query query;
};

// The binder has checked that the name is free or may be replaced, and that the query binds.
struct CreateView {
  std::string name;
  View view;
};

// The binder has checked that the table or view exists.
struct Drop {
  std::string name;
};

// CREATE ... IF NOT EXISTS of a name that exists, or DROP ... IF EXISTS of one that does not.
struct Nothing {};

using Statement = std::variant<Select, Explain, Describe, Summarize, CopyTo, ShowTables,
                               CreateTable, Insert, CreateView, Drop, Nothing>;

}  // namespace sluice::sql
