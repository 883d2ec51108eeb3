// The plan of a query over tables whose partitions are in other processes. Every task binds the
// same text against the same outlines of those tables, and so finds the same operators by the same
// numbers. Only rows travel.
#pragma once

#include "logical/plan.h"
#include "storage/catalog.h"

namespace sluice::engine {

// The least and the greatest value of a column that is held as integers.
using Span = std::optional<std::pair<i64, i64>>;

[[nodiscard]] std::vector<Span> spans_of(Table& partition, Workers& workers);
// A table that can be planned with, and not read.
[[nodiscard]] TablePtr make_outline(Schema schema, u64 rows, std::vector<Span> spans);

// Each operator's place in the plan, by its number.
[[nodiscard]] std::vector<logical::NodePtr*> number_nodes(logical::Plan& plan);

// What a scheduler needs to know of an operator.
struct Step {
  enum class Kind : u8 {
    Scan,
    EachRow,
    Groups,  // A grouping, or its HAVING, which then has the grouping's input.
    Join,
    Window,
    Sort,
    Limit,
    Union,
    Shared,  // Its input is the WITH table's plan.
    Recursion,
    WorkingTable,
  };

  Kind kind = Kind::EachRow;
  std::vector<size_t> inputs;
  double rows = 0;
  std::string table;  // Of a scan, if it is one of the catalogue's.
  bool can_shuffle = false;
  // These three are of a join.
  bool keeps_order = false;
  bool preserves_left = false;
  bool preserves_right = false;
  std::optional<u64> wanted;  // Of a limit.
};

[[nodiscard]] std::vector<Step> steps_of(logical::Plan& plan, const Catalog& catalog);

// Rows in the place of an operator.
struct Supply {
  size_t node = 0;
  bool is_partition = false;     // Of the table that it scans. Otherwise they are its own rows.
  std::vector<TablePtr> pieces;  // Those have the columns that its reader needs.
};

void supply_rows(logical::Plan& plan, std::span<logical::NodePtr* const> nodes,
                 std::span<const Supply> supplies, Workers& workers);

}  // namespace sluice::engine
