// A call of a window function, with its order and its frame.
#pragma once

#include <optional>

#include "function/aggregate.h"

namespace sluice {

struct SortKey {
  ExprPtr expr;
  bool descending = false;
  bool nulls_first = false;
};

// Where the rows that a window function reads start or end. With neither `steps` nor `bound`, that
// is where their partition does.
struct FrameEdge {
  std::optional<i64> steps;  // From the current row, and negative before it.
  ExprPtr bound;             // The farthest value of `key` that the frame takes in.
  ExprPtr key;               // The only sort key, in the type of `bound`.
};

// What a frame leaves out: the current row, all that tie with it, or those but the row itself.
enum class Exclusion : u8 { None, Row, Group, Ties };

struct WindowCall {
  enum class Kind : u8 {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,
    Lead,
    // The rest read a frame.
    Nth,
    Last,
    Aggregate,
    Holistic,  // An aggregate that needs all of a frame's values, and not just totals of them.
  };
  Kind kind = Kind::RowNumber;
  // Every kind keeps its type and its argument here. There is no filter.
  AggregateCall call;
  ExprPtr amount;    // A BIGINT, for Ntile, Lag, Lead and Nth.
  ExprPtr fallback;  // For Lag and Lead, past the partition's end.
  bool ignores_nulls = false;
  std::vector<ExprPtr> partition;
  std::vector<SortKey> order;
  bool steps_by_rows = false;  // And not by groups of rows that tie in the order.
  FrameEdge start;
  FrameEdge end;
  Exclusion exclusion = Exclusion::None;
};

// Some of the expressions are null.
template <typename AnyWindow, typename Visit>
void for_window_exprs(AnyWindow& window, Visit visit) {
  for (auto* expr : {&window.call.argument, &window.call.second, &window.amount, &window.fallback,
                     &window.start.bound, &window.start.key, &window.end.bound, &window.end.key})
    visit(*expr);
  for (auto& key : window.partition) visit(key);
  for (auto& key : window.order) visit(key.expr);
}

}  // namespace sluice
