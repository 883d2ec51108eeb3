// What the parser makes of the text. Names are as typed, and `offset` is where errors point.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"

namespace sluice::sql::syntax {

enum class Kind : u8 {
  Null,
  Boolean,    // `text` is "true" or "false".
  Number,     // `text` is its digits, with any minus sign.
  String,     // `text` is its contents.
  Parameter,  // `text` is its name, or its number from 1.
  Column,     // `qualifier`.`text`
  Star,       // `qualifier`.*, with the excluded Columns and the next two as arguments.
  Replace,    // The column `text` by its argument.
  Rename,     // The column `qualifier`.`text` to its argument, a String.
  Columns,    // Of a Star, a pattern, or if `text` is "list" some names.
  Sign,       // `text` is one of + - ~ @.
  Arithmetic,
  Infix,       // A function that stands between its arguments: ||, or LIKE as DuckDB names it.
  Comparison,  // `text` is the operator, or "IS [NOT] DISTINCT FROM".
  And,
  Or,
  Not,
  IsNull,      // May be `negated`, as may IsTruth and In.
  IsTruth,     // `text` is "true" or "false".
  In,          // The operand, then the list.
  Between,     // The operand, then the bounds.
  Case,        // when, then, [when, then, ...] else.
  SimpleCase,  // The operand, then as Case.
  Cast,        // To `type`, which `text` spells. `qualifier` is "TRY_" or empty.
  Interval,    // Of an amount. `text` is one of `kIntervalMakers`.
  Call,        // `text` in lower case. When `filtered`, the last argument is the FILTER.
  Subquery,    // These three have a `query`, and `text` is that as typed.
  Exists,
  Any,        // The operand is the only argument, and `qualifier` the comparison. IN is `= ANY`.
  AnyItem,    // The same, with a list as the second argument.
  Named,      // An argument of a call, or a field of a struct: `text` := its argument.
  Field,      // The field `text` of its argument.
  Subscript,  // A Call in brackets. A bound of a slice may be a Number whose `qualifier` is
              // "omitted".
  Lambda,     // Its parameters as Columns, then its body. `text` is "->" or "lambda".
};

struct Select;
struct Window;
struct Ordering;

struct Node {
  Kind kind = Kind::Null;
  size_t offset = 0;
  std::string text;
  std::string qualifier;
  std::vector<Node> args;
  Type type;
  bool negated = false;
  bool distinct = false;
  bool filtered = false;
  bool ignores_nulls = false;
  u16 height = 1;
  std::shared_ptr<const Select> query;
  std::shared_ptr<Window> window;                      // What follows a Call's OVER.
  std::shared_ptr<const std::vector<Ordering>> order;  // In a Call, or WITHIN GROUP after it.
};

struct Name {
  std::string text;  // Empty when absent.
  size_t offset = 0;
};

struct Alias {
  Name name;
  std::vector<Name> columns;
};

struct NamedArgument {
  Name name;
  Node value;
  // In its place: a struct's names and values, or a list's values.
  std::vector<NamedArgument> items;
};

struct SetOperator {
  enum class Kind : u8 { Union, Intersect, Except };

  Kind kind = Kind::Union;
  bool all = false;
  bool by_name = false;

  bool operator==(const SetOperator&) const = default;
};

struct Sample {
  Node amount;
  bool is_percentage = false;
  std::optional<Node> seed;
};

struct Joined;
struct Pivot;

struct Source {
  enum class Kind : u8 {
    None,
    Table,
    File,
    Function,
    Generator,
    Subquery,
    Describe,  // Of `subquery`.
    Values,
    SetOperation,
    Join,
    Pivot
  };
  Kind kind = Kind::None;
  Name name;
  Alias alias;
  std::vector<Node> paths;    // Or the arguments of a Generator, such as `range`.
  bool numbers_rows = false;  // WITH ORDINALITY.
  std::vector<NamedArgument> options;
  std::unique_ptr<Select> subquery;
  std::vector<std::vector<Node>> rows;
  // Of a SetOperation, whose Select only sorts and slices. Only a union has more than two.
  std::vector<std::unique_ptr<Select>> branches;
  SetOperator set_operator;
  std::vector<Joined> joined;
  std::shared_ptr<const Pivot> pivot;
  std::shared_ptr<const Sample> sample;
};

// One of a Join's sources, and how it meets those before it.
struct Joined {
  enum class Kind : u8 { Comma, Cross, Inner, Left, Right, Full, Semi, Anti, Positional };
  Kind kind = Kind::Comma;  // As it is for the first source.
  bool is_natural = false;
  bool is_asof = false;
  Source source;
  std::optional<Node> on;
  std::vector<Name> shared;  // USING.
};

struct Item {
  Node expr;
  std::string alias;
};

// PIVOT or UNPIVOT, in either of their forms.
struct Pivot {
  struct Key {
    Node expr;
    std::vector<Item> values;  // If none are listed, the rows have them.
  };

  Source source;
  bool is_reverse = false;
  std::vector<Item> items;  // The aggregates, or what UNPIVOT makes rows of.
  std::vector<Key> keys;
  std::vector<Node> group_by;
  std::string name_column = "name";  // These three are of UNPIVOT.
  std::vector<Name> value_columns;
  bool keeps_nulls = false;
};

struct Ordering {
  std::optional<Node> expr;  // Absent for ORDER BY ALL.
  bool descending = false;
  bool nulls_first = false;
  std::string spelling;  // Of the words that follow the expression.
};

struct FrameEdge {
  enum class Kind : u8 { First, Preceding, Current, Following, Last };
  Kind kind = Kind::First;
  std::optional<Node> amount;  // Of Preceding and Following.
};

struct Window {
  enum class Unit : u8 { Range, Rows, Groups };
  Name base;  // A named window, until the parser has copied its clauses here.
  bool is_only_base = false;
  std::vector<Node> partition_by;
  std::vector<Ordering> order_by;
  Unit unit = Unit::Range;
  FrameEdge start;
  FrameEdge end{FrameEdge::Kind::Current};
  std::string_view exclusion;  // What follows EXCLUDE, in capitals.

  [[nodiscard]] bool has_frame() const {
    return unit != Unit::Range || start.kind != FrameEdge::Kind::First ||
           end.kind != FrameEdge::Kind::Current || !exclusion.empty();
  }
};

struct NamedWindow {
  Name name;
  Window window;
};

struct CommonTable {
  Alias alias;
  std::unique_ptr<Select> query;
  std::string hint;  // "[NOT] MATERIALIZED ", or empty.
  bool may_recurse = false;
};

struct Select {
  size_t offset = 0;
  std::vector<CommonTable> with;
  bool distinct = false;
  std::vector<Node> distinct_on;
  std::vector<Item> items;
  Source from;
  std::optional<Node> where;
  std::optional<std::vector<Node>> group_by;
  // Places in `group_by`. Empty without GROUPING SETS, ROLLUP or CUBE.
  std::vector<std::vector<size_t>> grouping_sets;
  bool group_by_all = false;
  std::optional<Node> having;
  std::vector<NamedWindow> windows;
  std::optional<Node> qualify;
  std::shared_ptr<const Sample> sample;
  std::vector<Ordering> order_by;
  std::optional<Node> limit;
  std::optional<Node> skip;  // OFFSET.
};

struct Statement {
  enum class Kind : u8 {
    Select,
    Explain,
    ExplainAnalyze,
    Describe,
    Summarize,
    Copy,
    ShowTables,
    Create,
    Insert,
    CopyFrom,
    // The query of these two has the new values, the other sources and the condition.
    Update,
    Delete,
    // ALTER TABLE. The query has the new values of a column that is added or changes its type.
    AddColumn,
    ChangeType,
    DropColumn,
    RenameColumn,
    RenameTable,
    Drop,
    CreateSchema,  // These two have its name in `table`.
    DropSchema,
    CreateType,  // So have these.
    DropType,
    SetTimeZone,
    Export,  // These two have a path.
    Import,
    DisableRules
  };
  Kind kind = Kind::Select;
  std::unique_ptr<Select> query;
  std::string query_text;  // Of CREATE, unless it has parameters.
  Name setting;            // The value of SET.
  Type type;               // Of CREATE TYPE, unless a query gives its labels.
  Alias table;
  Name alias;   // Of the table in UPDATE or DELETE, or the new name in ALTER.
  Name column;  // That ALTER changes.
  bool column_is_conditional = false;
  bool is_view = false;
  bool or_replace = false;
  bool cascades = false;
  bool is_qualified = false;  // Whether the name that it creates was written with a schema.
  bool conditional = false;   // IF [NOT] EXISTS.
  bool by_name = false;       // This and the rows are of INSERT, which has them or a query.
  std::vector<std::vector<Node>> rows;
  Node path;  // This and the options are of COPY. Each value is a String.
  std::vector<NamedArgument> options;
};

}  // namespace sluice::sql::syntax
