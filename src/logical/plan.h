// A query as a tree of relational operators. The binder makes it and the optimiser rewrites it:
//
//   select city, count(*)              Aggregate  #7 = #4, #8 = count(*)
//   from orders join shops             └─ Join    #1 = #3
//     on shop = id                        ├─ Scan orders  #0 #1 #2
//   group by city                         └─ Scan shops   #3 #4
//
// Each column has one id in the whole statement, which an expression's Input holds as its index.
// So an operator or a condition can move without anything being renumbered.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "function/window.h"
#include "storage/table.h"

namespace sluice::logical {

using ColumnId = size_t;
using ColumnSet = std::vector<ColumnId>;  // Ascending.

// Ids from here on are no columns, but the values of the plan's `subqueries`.
inline constexpr ColumnId kFirstSubqueryValue = ColumnId{1} << 30;

class ColumnIds {
 public:
  // The first of so many new ones.
  ColumnId take(size_t count = 1) { return std::exchange(next_, next_ + count); }

 private:
  ColumnId next_ = 0;
};

struct TypedColumn {
  ColumnId id = 0;
  Type type;

  [[nodiscard]] ExprPtr input() const { return make_input(id, type); }
};

struct Computed {
  ColumnId id = 0;
  ExprPtr expr;

  [[nodiscard]] ExprPtr input() const { return make_input(id, expr->type); }
};

struct Node;
using NodePtr = std::unique_ptr<Node>;

struct Scan {
  TablePtr table;
  std::string name;
  std::string alias;   // Its name, unless the query gave it another.
  ColumnId first = 0;  // Column i of the table, or of its `fields`, has the id `first + i`.
  std::vector<size_t> columns;  // Those that are read, ascending.
};

struct Filter {
  std::vector<ExprPtr> conditions;
};

// Adds columns to its input's.
struct Project {
  std::vector<Computed> columns;
};

enum class JoinKind : u8 {
  Inner,
  Left,
  Right,
  Full,
  // The rest give each left row at most once, and keep the order of those rows.
  Single,  // As Left, but a second match is an error.
  AsOf,    // As Left, with the match that meets `test` most narrowly.
  // These have no right columns.
  Semi,
  Anti,  // The rows whose mark would be FALSE.
  Mark,  // Adds a column that says whether the row has a match.
};

// A join is a lookup only by a key with no more codes than this, since each query goes over them.
inline constexpr u64 kMostLookupCodes = u64{1} << 24;

// Of an expression over each side of a join.
struct Comparison {
  Op op = Op::Equal;
  ExprPtr left;
  ExprPtr right;
};

struct Join {
  JoinKind kind = JoinKind::Inner;
  std::vector<ExprPtr> conditions;
  // For Mark and Anti this is `left op ANY right`: where no match makes it TRUE and one makes it
  // NULL, the mark is NULL.
  std::optional<Comparison> test;
  ColumnId mark = 0;
  // Whether the right side may read columns of the left. None does once the plan is optimised.
  bool is_dependent = false;
  // Whether the order of the joins counts on this one being a lookup in the left side's scan.
  bool expects_lookup = false;
  // The right side is the one that is indexed, and by default the first to run.
  bool runs_left_first = false;

  [[nodiscard]] bool keeps_left_order() const { return kind >= JoinKind::Single; }
  [[nodiscard]] bool has_right_columns() const { return kind < JoinKind::Semi; }
  // Whether the side's columns may be NULL for want of a match.
  [[nodiscard]] bool pads(size_t side) const {
    if (kind == JoinKind::Inner || !has_right_columns()) return false;
    return kind == JoinKind::Full || (kind == JoinKind::Right) == (side == 0);
  }
  // Whether the side's rows matter even without a match.
  [[nodiscard]] bool preserves(size_t side) const {
    return pads(1 - side) || (side == 0 && kind >= JoinKind::Anti);
  }
};

struct Aggregated {
  ColumnId id = 0;
  AggregateCall call;
};

// Without keys it gives one row, even for no input.
struct Aggregate {
  std::vector<Computed> keys;
  std::vector<Aggregated> aggregates;

  [[nodiscard]] bool has_one_row() const {
    const auto is_list = [](const Aggregated& column) { return column.call.is_list(); };
    return keys.empty() && std::ranges::none_of(aggregates, is_list);
  }
};

struct Windowed {
  ColumnId id = 0;
  WindowCall call;
};

// Adds columns to its input's, and keeps the order of the rows.
struct Window {
  std::vector<Windowed> windows;
  // Its one function is a rank, and it may drop the rows for which that is over 1.
  bool wants_only_first = false;
};

// Repeats each row for the items of its longest list, in their order. Shorter lists give NULLs.
struct Unnest {
  std::vector<Computed> lists;  // Each id is that of the list's item.
};

// A tie goes to the earlier row.
struct Sort {
  std::vector<SortKey> keys;
};

struct Limit {
  std::optional<u64> count;
  u64 offset = 0;
  // BIGINTs that take the place of those two once the subqueries in them have run. Often null.
  ExprPtr late_count;
  ExprPtr late_offset;

  // How many rows it needs from the start of its input.
  [[nodiscard]] std::optional<u64> wanted() const {
    if (!count || late_offset || *count > ~offset) return std::nullopt;
    return *count + offset;
  }
};

// A BIGINT as a LIMIT or an OFFSET. Nothing for NULL.
[[nodiscard]] std::optional<u64> row_count_of(const Vector& value);

// The rows of each input in turn. The other set operations are this, a grouping or a join.
struct UnionAll {
  std::vector<TypedColumn> columns;
  std::vector<std::vector<ExprPtr>> branches;  // The columns, over each input.
  bool is_ordered = true;                      // Whether that order was promised.
};

// Recursive WITH. The second input runs on the rows that are new, until there are none.
struct Recursion {
  ColumnId name = 0;
  UnionAll rows;
  bool is_distinct = false;
};

// The new rows of the recursion of that name, with all its columns.
struct WorkingTable {
  ColumnId name = 0;
  std::vector<TypedColumn> columns;
};

// Rows that are computed once for several readers.
struct Cte {
  std::string name;
  NodePtr plan;
  bool must_materialize = false;
};

using CtePtr = std::shared_ptr<Cte>;

struct CteRef {
  CtePtr cte;
  std::vector<Computed> columns;  // Each an Input of the shared plan.
};

using Operator = std::variant<Scan, Filter, Project, Join, Aggregate, Window, Unnest, Sort, Limit,
                              UnionAll, Recursion, WorkingTable, CteRef>;

struct Node {
  Operator op;
  std::vector<NodePtr> inputs;
  ColumnSet needed;  // What its reader uses of its columns, as of the last pruning.
  double rows = 0;   // An estimate, if one has been made.

  template <typename Kind>
  [[nodiscard]] Kind* as() {
    return std::get_if<Kind>(&op);
  }
  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&op);
  }
  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(op);
  }
  // Itself, or the grouping that it is the HAVING of.
  [[nodiscard]] const Node& without_having() const {
    return is<Filter>() && inputs[0]->is<Aggregate>() ? *inputs[0] : *this;
  }
};

// One that reads nothing of the query around it. It runs first, and its value becomes a constant.
struct Subquery {
  NodePtr plan;              // Null if nothing uses the value.
  ExprPtr value;             // Of its one row. Null for EXISTS.
  bool always_runs = false;  // An untyped NULL has no Input, but a second row is still an error.
};

struct Output {
  std::string name;
  ExprPtr expr;
  OriginPtr origin;
};

struct Plan {
  NodePtr root;
  std::vector<Output> outputs;
  std::vector<Subquery> subqueries;  // Each comes after those that it uses.
  ColumnIds ids;

  [[nodiscard]] Schema schema() const;
};

[[nodiscard]] NodePtr make_node(Operator op, NodePtr first = nullptr, NodePtr second = nullptr);
[[nodiscard]] NodePtr make_scan(TablePtr table, const std::string& name, ColumnIds& ids);
// One row without columns.
[[nodiscard]] NodePtr make_one_row(ColumnIds& ids);
// These two give the input itself if there is nothing to do.
[[nodiscard]] NodePtr make_filter(NodePtr input, std::vector<ExprPtr> conditions);
[[nodiscard]] NodePtr make_project(NodePtr input, std::vector<Computed> columns);
// Puts the node's first input in its place.
void bypass(NodePtr& node);

}  // namespace sluice::logical
